import { randomBytes } from "node:crypto";
import type { ClientChannel } from "ssh2";
import { abortable, within } from "./abortable";
import { ConnectError, ExitError } from "./errors";
import type { Host } from "./host";
import { readMarked } from "./marked-output";
import { quote } from "./shell";
import { tail } from "./tail";

export interface Program {
  /**
   * POSIX shell, run in the login's home. It may define `cleanup`, which runs however it ends and finds the exit
   * status in `$status`, and may set `$note`. `$session` is the ID of its process group.
   */
  lines: readonly string[];
  sudo: boolean;
  /** Bytes for its standard input. With "stop", that input gets one line if the host's signal aborts. */
  input?: AsyncIterable<Uint8Array> | "stop";
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
}

// The login shell, which may be csh or fish, sees only this. The program follows on standard input, where no other
// user can see it, as one line: `read` takes no byte past the line's end, so the rest is left for the program.
const READ_AND_RUN = `sh -c 'IFS= read -r line && eval "$line"'`;
const STDERR_BYTES = 16_384;
const STOP_MS = 4_000;

/** Runs a program, and throws an ExitError unless its status is 0. */
export async function execute(host: Host, program: Program): Promise<void> {
  const { signal, timeoutMs } = host.options;
  const id = randomBytes(12).toString("hex");
  const request = preamble(program, id);
  const channel = await host.start(`exec ${READ_AND_RUN}`);
  const { begun, ended } = watch(channel, host, program, `\x01${id}`);
  try {
    channel.write(request);
    const fed = feed(channel, program, ended, signal);
    const finished = Promise.race([ended, fed.then(() => ended)]);
    await within(Promise.race([begun, finished]), Math.max(timeoutMs, 8_000), signal, () => {
      throw new ConnectError("unreachable", `${host.address} accepted the login, but its shell does not answer.`);
    });
    await abortable(finished, signal);
  } catch (error) {
    // Let the program clean up: it stops on the line, or at the early end of its input.
    if (channel.writable) channel.end(program.input === "stop" && signal.aborted ? "\n" : undefined);
    await within(ended, STOP_MS, new AbortController().signal, () => {}).catch(() => {});
    throw error;
  } finally {
    // A background job may hold the output open for ever.
    channel.close();
  }
}

function preamble({ lines, sudo, input }: Program, id: string): string {
  const mark = `\\001${id}`;
  const text = [
    "session=$1 note=",
    "cleanup() { :; }",
    "finish() {",
    "  status=$?; set +e; trap '' HUP PIPE TERM; cleanup",
    `  printf '${mark}%s %s${mark}' "$status" "$note"; printf '${mark}${mark}' >&2`,
    "}",
    "trap finish EXIT; trap 'exit 129' HUP; trap 'exit 141' PIPE; trap 'exit 143' TERM",
    `printf '${mark}'; printf '${mark}' >&2`,
    ...lines,
    "exit",
  ].join("\n");
  const enter = `cd 2>/dev/null; set -- $$; ${sudo ? `[ "$(id -u)" = 0 ] || exec sudo -n -- ${READ_AND_RUN} sh $$; ` : ""}`;
  const first = `${enter}IFS= read -r line && eval "$line"\n`;
  // `read` goes byte by byte, so a program that needs no input of its own is taken in one gulp.
  if (!input) return `${first}eval "$(cat)"\n${text}`;
  return `${first}nl=$(printf '\\n.'); nl=\${nl%.}; eval ${quote(text).replaceAll("\n", `'"$nl"'`)}\n`;
}

async function feed(channel: ClientChannel, { input }: Program, ended: Promise<void>, signal: AbortSignal) {
  if (input === "stop") return;
  // A closed channel never drains, so each wait also ends with the program.
  let over = false;
  let resume = () => {};
  const stop = () => {
    over = true;
    resume();
  };
  ended.then(stop, stop);
  channel.on("drain", () => resume());
  for await (const chunk of input ?? []) {
    if (over || signal.aborted || !channel.writable) return;
    if (channel.write(chunk)) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
  }
  channel.end();
}

function watch(channel: ClientChannel, host: Host, program: Program, mark: string) {
  const noise = tail(2_048);
  const stderr = tail(STDERR_BYTES);
  let started = false;
  let begin = () => {};
  const begun = new Promise<void>((resolve) => {
    begin = resolve;
  }).then(() => {
    started = true;
  });
  const ended = new Promise<void>((resolve, reject) => {
    let trailer: string | undefined;
    let stderrEnded = false;
    const settle = () => {
      const [status, note] = (trailer ?? "").split(" ");
      if (status === "0") resolve();
      else reject(new ExitError(Number(status), stderr.text().trimEnd(), note));
    };
    const readStdout = readMarked(mark, {
      noise: noise.push,
      begin,
      data: (chunk) => program.stdout?.(chunk),
      end(text) {
        trailer = text;
        if (stderrEnded) settle();
      },
    });
    const readStderr = readMarked(mark, {
      noise: noise.push,
      begin() {},
      data(chunk) {
        stderr.push(chunk);
        program.stderr?.(chunk);
      },
      end() {
        stderrEnded = true;
        if (trailer !== undefined) settle();
      },
    });
    channel.on("data", readStdout).on("error", reject).stderr.on("data", readStderr);
    channel.once("close", (code?: number | null, killedBy?: string) => {
      if (trailer !== undefined) return settle();
      if (typeof code !== "number" && !killedBy) {
        const message = `The connection to ${host.address} broke before the work was done.`;
        return reject(started ? new Error(message) : new ConnectError("dropped", message));
      }
      const how = killedBy ? `was killed by ${killedBy}` : `ended with status ${code}`;
      if (started) return reject(new Error(`The shell on ${host.address} ${how}.\n${stderr.text()}`.trim()));
      const needs = program.sudo ? "a POSIX shell, and sudo without a password" : "a POSIX shell";
      reject(new Error(`The session on ${host.address} ${how}. The login needs ${needs}.\n${noise.text()}`.trim()));
    });
  });
  return { begun, ended };
}
