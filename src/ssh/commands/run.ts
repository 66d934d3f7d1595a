import { randomBytes } from "node:crypto";
import type { Connection } from "../connection";
import { ExitError, SetupError } from "../errors";
import { keyOf } from "../files/entry";
import type { Host } from "../host";
import { execute } from "./execute";
import { printBytes, quote, words } from "./quoting";
import { forgetProgressUnlessShutdown, keepProgress } from "./reboot-progress";
import type { Script } from "./script";
import { stopProcesses } from "./stop-processes";
import { isVariableName } from "./variable-name";

/** What the program prints before the script's own output. */
const [WAITING, STARTING] = ["w", "."];

export interface RunOptions {
  sudo: boolean;
  environment: Readonly<Record<string, string>>;
  /** Where the script's private directory is made. The default is $TMPDIR or /tmp. */
  directory?: string;
  /** Names the work, so that a run also waits for an earlier one whose commands were different. */
  subject?: string;
  /** Other scripts, whose earlier runs it also waits for. */
  after?: readonly Script[];
  /** Called when the run has to wait, because the same work is still going on after its connection broke. */
  onWait?(): void;
  /** A name under which the progress of a list of commands outlasts a reboot. */
  progress?: string;
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
}

// Waits for a line, then ends the script and what it started.
const STOP_ON_REQUEST = `
read -r _ <&3 || exit
trap '' TERM
: > "$dir/stopping"
${stopProcesses('rm -rf "$dir"')}`;

// A script that printed straight to a broken link would die of SIGPIPE. These relays go on reading in that case.
// Dropbear drops what is printed after the shell has ended, so the shell stays until the client has seen everything.
const RELAY_OUTPUT = `
relay() { exec 3<&- 4>&-; trap '' TERM; cat 2>/dev/null || cat >/dev/null; }
if [ "$piped" ]; then
  relay <"$dir/out" &
  relay <"$dir/err" >&2 &
  exec >"$dir/out" 2>"$dir/err"
  linger() { read -r _ <&3; }
fi`;

// A run holds a named pipe open for as long as it lasts, so reading that pipe waits for the run to end. If the pipe is
// still there afterwards, its run was killed.
const WAIT_FOR_EARLIER_RUNS = `
for pipe do
  [ -p "$pipe" ] || continue
  printf ${WAITING}
  (exec 4>&- 5<>"$pipe" 6<"$pipe"; exec 5>&-; read -r _ <&6) 2>/dev/null
  [ ! -e "$pipe" ] || rm -rf "\${pipe%/*}"
done
printf ${STARTING} || exit`;

/** Runs that share a connection are all still wanted, so they do not wait for each other. */
const connectionIds = new WeakMap<Connection, string>();

const keyOfBody = (body: Script["body"]) => keyOf(Array.isArray(body) ? body.join("\n") : body);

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
  const { sudo, environment, directory, subject, after = [], progress, stderr } = options;
  const connectionId = connectionIds.get(host.connection) ?? randomBytes(4).toString("hex");
  connectionIds.set(host.connection, connectionId);
  const keys = [keyOfBody(body), ...(subject ? [keyOf(subject)] : [])];
  const awaited = [...keys, ...after.map((script) => keyOfBody(script.body))];
  const pipe = `"$dir/run-${keys.join("-")}"`;
  const lines = [
    `base=${directory ? quote(directory) : `\${TMPDIR:-/tmp}`} watcher= piped=`,
    "case $base in /*) ;; *) base=$PWD/$base ;; esac",
    `dir=$base/frostmoln-${connectionId}${randomBytes(6).toString("hex")}`,
    // The list is made before our own pipe, so that no two runs can wait for each other.
    "set --",
    `for pipe in ${awaited.map((key) => `"$base"/frostmoln-*/run*-${key}*`).join(" ")}; do`,
    `  case $pipe in "$base"/frostmoln-${connectionId}*) continue ;; esac`,
    `  [ -O "\${pipe%/*}" ] && [ ! -L "\${pipe%/*}" ] && set -- "$@" "$pipe"`,
    "done",
    "cleanup() {",
    // Wait for a watcher that has begun to stop processes, or those it has not signalled yet would keep running.
    '  [ -z "$watcher" ] || [ -f "$dir/stopping" ] || kill -s KILL "$watcher" 2>/dev/null',
    '  [ "$note" ] || [ ! -f "$dir/done" ] || read -r note < "$dir/done"',
    ...(progress ? [`  ${forgetProgressUnlessShutdown(progress)}`] : []),
    '  rm -rf "$dir"; exec 4>&-',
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
    ...(progress ? keepProgress(progress) : []),
    "(",
    "set -e; umask 077",
    ...(Array.isArray(body) ? checkedCommands(body, interpreter) : ["{ :", ...printBytes(body), '} > "$dir/script"']),
    ")",
    "[ $? = 0 ] || exit 1",
    "note=",
    `mkfifo -m 600 "$dir/out" "$dir/err" ${pipe} 2>/dev/null && piped=1`,
    "exec 3<&0 </dev/null",
    `(${STOP_ON_REQUEST}) >/dev/null 2>&1 &`,
    "watcher=$!",
    `[ -z "$piped" ] || exec 4<>${pipe}`,
    WAIT_FOR_EARLIER_RUNS,
    RELAY_OUTPUT,
    `(set -- ${words(interpreter)} "$dir/script"; variables; exec "$@" 3<&- 4>&-)`,
  ];
  let started = false;
  function stdout(chunk: Buffer) {
    if (started) return options.stdout?.(chunk);
    const at = chunk.indexOf(STARTING);
    if (at !== 0) options.onWait?.();
    started = at >= 0;
    if (started && at + 1 < chunk.length) options.stdout?.(chunk.subarray(at + 1));
  }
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
    `  open=; echo "frostmoln_done \\$? $1" >> "$dir/script"; echo "$1" >> "$dir/ends"`,
    "}",
    ...commands.map((command, index) => `add ${index + 1} ${quote(command)}`),
  ];
}
