import { randomBytes } from "node:crypto";
import { ExitError, SetupError } from "../errors";
import type { Host } from "../host";
import { execute } from "./execute";
import { printBytes, quote, words } from "./quoting";
import type { Script } from "./script";
import { isVariableName } from "./variable-name";

export interface RunOptions {
  sudo: boolean;
  environment: Readonly<Record<string, string>>;
  /** Where the script's private directory is made. The default is $TMPDIR or /tmp. */
  directory?: string;
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
}

// Waits for a line, then ends the session's process group. Dropbear makes none, so there the processes are looked up.
const STOP_ON_REQUEST = `
read -r _ <&3 || exit
trap '' TERM
: > "$dir/stopping"
family() {
  echo "$1"
  echo "$table" | while read -r pid parent; do [ "$parent" != "$1" ] || family "$pid"; done
}
targets=-$session
kill -s 0 -- "$targets" || { table=$(ps -A -o pid -o ppid); targets=$(family $$); }
stop() { for target in $targets; do kill -s "$1" -- "$target"; done; }
stop TERM; sleep 2; rm -rf "$dir"; stop KILL &
`;

// A script that printed straight to a broken link would die of SIGPIPE. These relays go on reading in that case.
// Dropbear drops what is printed after the shell has ended, so the shell stays until the client has seen everything.
const RELAY_OUTPUT = `
relay() { trap '' TERM; cat 2>/dev/null || cat >/dev/null; }
if mkfifo -m 600 "$dir/out" "$dir/err" 2>/dev/null; then
  relay <"$dir/out" &
  relay <"$dir/err" >&2 &
  exec >"$dir/out" 2>"$dir/err"
  linger() { read -r _ <&3; }
fi`;

/** What to say when a step of ours fails, by the note that it leaves. */
const SETUP_FAULTS: Record<string, string> = {
  store:
    "The script could not be stored on the host. Set script_path in the ssh block to a place that has room and that the login may write to.",
  variables: "The host's shell refused a variable of the environment. Give it another name.",
  interpreter: "The host lacks the program that the #! line names. Install it, or correct that line.",
};

/**
 * Runs a script with no terminal and an empty standard input, and leaves nothing behind. If a list of commands fails,
 * the ExitError's note is the number of those that had ended before. An abort ends the script and what it started;
 * a broken link does not, since a script may well restart the network.
 */
export async function run(host: Host, { interpreter, body }: Script, options: RunOptions): Promise<void> {
  const { sudo, environment, directory, stdout, stderr } = options;
  const name = `frostmoln-${randomBytes(8).toString("hex")}`;
  const lines = [
    `dir=${directory ? quote(directory) : `\${TMPDIR:-/tmp}`}/${name} watcher=`,
    "case $dir in /*) ;; *) dir=$PWD/$dir ;; esac",
    "cleanup() {",
    // Wait for a watcher that has begun to stop processes, or those it has not signalled yet would keep running.
    '  [ -z "$watcher" ] || [ -f "$dir/stopping" ] || kill -s KILL "$watcher" 2>/dev/null',
    '  [ "$note" ] || [ ! -f "$dir/done" ] || read -r note < "$dir/done"',
    '  rm -rf "$dir"',
    "}",
    "variables() { :",
    ...Object.entries(environment).map(([variable, value]) => {
      if (!isVariableName(variable)) throw new Error(`${JSON.stringify(variable)} is not the name of a variable.`);
      return `export ${variable}=${quote(value)}`;
    }),
    "}",
    "note=variables; (variables) || exit",
    `note=interpreter; (variables; command -v ${quote(interpreter[0] ?? "")} >/dev/null) || exit`,
    'note=store; mkdir -m 700 "$dir" || exit',
    "(",
    "set -e; umask 077",
    ...(Array.isArray(body) ? checkedCommands(body, interpreter) : ["{ :", ...printBytes(body), '} > "$dir/script"']),
    ")",
    "[ $? = 0 ] || exit 1",
    "note=",
    RELAY_OUTPUT,
    "exec 3<&0 </dev/null",
    `(${STOP_ON_REQUEST}) >/dev/null 2>&1 &`,
    "watcher=$!",
    `(set -- ${words(interpreter)} "$dir/script"; variables; exec "$@" 3<&-)`,
  ];
  await execute(host, { lines, sudo, input: "stop", stdout, stderr }).catch((error) => {
    const fault = error instanceof ExitError && SETUP_FAULTS[error.note];
    throw fault ? new SetupError(`${error.stderr}\n\n${fault}`.trim()) : error;
  });
}

/**
 * Lines that join the commands into one script. `set -e` alone misses a failing `a && b`, so a check follows each
 * command. A command may also be a piece of an `if` or a here-document, where a check would be wrong: the machine's own
 * shell says whether the text since the last check is complete.
 */
function checkedCommands(commands: string[], interpreter: string[]): string[] {
  const check = [
    "set -e",
    `frostmoln_done() { [ "$1" != 0 ] || echo "$2" 2>/dev/null >| "$frostmoln_file" || :; return "$1"; }`,
    `frostmoln_file=\${0%/*}/done; frostmoln_done 0 0`,
  ];
  return [
    `printf '%s\\n' ${quote(check.join("; "))} > "$dir/script"`,
    ': > "$dir/done"; open=',
    "add() {",
    `  open="$open$2\n"; printf '%s\\n' "$2" >> "$dir/script"`,
    `  printf '{ :\\n%s}\\n' "$open" | ${words(interpreter)} -n >/dev/null 2>&1 || return 0`,
    `  open=; echo "frostmoln_done \\$? $1" >> "$dir/script"`,
    "}",
    ...commands.map((command, index) => `add ${index + 1} ${quote(command)}`),
  ];
}
