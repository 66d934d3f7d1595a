import { quote } from "../commands/quoting";
import { stopProcesses } from "../commands/stop-processes";
import { ExitError } from "../errors";

/** The user's check refused a staged file. `stderr` holds both of its streams. */
export class ValidationError extends ExitError {
  constructor(
    readonly path: string,
    status: number,
    stderr: string,
  ) {
    super(status, stderr);
  }
}

/** Saves what an upload changes about the shell, so that the check runs with the login's own settings. */
export const SAVE_SETTINGS = "start=$PWD mask=$(umask) locale=$LC_ALL";

/** The client's answers to the verdict. */
export const [COMMIT, DISCARD] = ["commit", "discard"];

/**
 * Lines that run the check on each staged file. They print a field V before each, and a field E with the last status. Then
 * the program goes on only if the client answers `COMMIT`, so a check that outlasts the client's patience installs
 * nothing. The checks run in the background, and are stopped if the input ends first.
 */
export function validateLines(check: string, staged: readonly string[]): string[] {
  return [
    "{ set +e; ( set -e; :",
    ...staged.map((path) => `printf 'V\\0'; (${checkOf(check, path)}) >&2`),
    `); printf 'E%s\\0' $?; } </dev/null &`,
    "read -r answer || answer=",
    `[ "$answer" ] || { (set +e; ${stopProcesses()}) </dev/null >/dev/null 2>&1 & wait $!; }`,
    `[ "$answer" = ${COMMIT} ] || exit 1`,
  ];
}

function checkOf(check: string, staged: string): string {
  // An unusual path goes by way of a variable, so that it stays text inside whatever quotes the command has.
  const plain = /^[\w./@+=:,-]+$/.test(staged);
  const command = check.replaceAll("\r\n", "\n").replace(/%%s|(['"]?)%s\1/g, (match) => {
    if (match === "%%s") return "%s";
    return plain ? match.replace("%s", staged) : '"$FROSTMOLN_STAGED"';
  });
  return `cd "$start"; umask "$mask"; export LC_ALL="$locale" FROSTMOLN_STAGED=${quote(staged)}; eval ${quote(command)}`;
}
