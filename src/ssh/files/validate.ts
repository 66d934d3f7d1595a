import { quote } from "../commands/quoting";
import { ExitError } from "../errors";

/** The user's check refused a staged file. `stderr` holds both of its streams. */
export class ValidationError extends ExitError {
  constructor(
    readonly path: string,
    { status, stderr }: ExitError,
  ) {
    super(status, stderr);
  }
}

/** Saves what an upload changes about the shell, for `validateLine` to put back. */
export const SAVE_SETTINGS = "start=$PWD mask=$(umask) locale=$LC_ALL";

/** Runs the check on a staged file, and ends the program with the note `validate-INDEX` if it fails. */
export function validateLine(check: string, staged: string, index: number): string {
  // An unusual path goes by way of a variable, so that it stays text inside whatever quotes the command has.
  const plain = /^[\w./@+=:,-]+$/.test(staged);
  const command = check.replaceAll("\r\n", "\n").replace(/%%s|(['"]?)%s\1/g, (match) => {
    if (match === "%%s") return "%s";
    return plain ? match.replace("%s", staged) : '"$FROSTMOLN_STAGED"';
  });
  const settings = `cd "$start"; umask "$mask"; export LC_ALL="$locale" FROSTMOLN_STAGED=${quote(staged)}`;
  return `note=validate-${index}; (${settings}; eval ${quote(command)}) </dev/null >&2; note=`;
}
