import { randomBytes } from "node:crypto";
import type { ClientChannel } from "ssh2";
import { abandonOnAbort, waitAtMost } from "../../runtime/abort";
import { SLOW_LOGIN_MS } from "../connection";
import { ConnectError, CutShortError, ExitError, NoShellError } from "../errors";
import type { Host } from "../host";
import { tail } from "../tail";
import { readMarked } from "./marked-output";
import { quote } from "./quoting";

export interface Program {
  /**
   * POSIX shell, run in the login's home. It may define `cleanup`, which runs however it ends and finds the exit
   * status in `$status`, and `linger`, which runs once the status is sent. It may set `$note`.
   * `$session` is the ID of its process group.
   * With sudo, the lines and the input may be gone through twice.
   */
  lines: Iterable<string>;
  sudo: boolean;
  /** Bytes for its standard input. With "stop", that input gets one line if the host's signal aborts. */
  input?: (() => AsyncIterable<Uint8Array>) | "stop";
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
}

// The login shell, which may be csh or fish, sees only this. The program follows on standard input, where no other
// user can see it, as one line: `read` takes no byte past the line's end, so the rest is left for the program.
export const RUN_LINE = 'IFS= read -r line && eval "$line"';
export const READ_AND_RUN = `sh -c '${RUN_LINE}'`;
const STDERR_BYTES = 16_384;
/** How long work that was told to stop may take to clean up. */
export const STOP_MS = 4_000;

export const openShell = (host: Host, options?: { pty: boolean }): Promise<ClientChannel> =>
  host.start(`exec ${READ_AND_RUN}`, options);

export const runAsLogin = async (host: Host, program: Program): Promise<void> =>
  runProgram(host, await openShell(host), `cd 2>/dev/null; set -- $$; ${RUN_LINE}\n`, program);

/** Waits for a shell's first answer. */
export function answered<T>({ address, options }: Host, answer: Promise<T>): Promise<T> {
  const silent = () => {
    throw new ConnectError("unreachable", `${address} accepted the login, but its shell does not answer.`);
  };
  return waitAtMost(Math.max(options.timeoutMs, SLOW_LOGIN_MS), answer, silent, options.signal);
}

/** Sends `opening`, after which a shell must be reading a line to run, and has that shell run the program. */
export async function runProgram(host: Host, channel: ClientChannel, opening: string, program: Program): Promise<void> {
  const { signal } = host.options;
  const id = randomBytes(12).toString("hex");
  const { begun, ended } = watch(channel, host, program, `\x01${id}`);
  let stoppable = false;
  try {
    const fed = feed(channel, request(opening, program, id), ended).then((whole) => {
      stoppable = whole && program.input === "stop";
      if (whole && !stoppable) channel.end();
    });
    const finished = Promise.race([ended, fed.then(() => ended)]);
    await answered(host, Promise.race([begun, finished]));
    await abandonOnAbort(signal, finished);
  } catch (error) {
    // Let the program clean up: it stops on the line, or at the early end of its input.
    if (channel.writable) channel.end(stoppable && signal.aborted ? "\n" : undefined);
    await waitAtMost<unknown>(STOP_MS, ended, () => {}).catch(() => {});
    throw error;
  } finally {
    // A background job may hold the output open for ever.
    channel.eof();
    channel.close();
  }
}

const onOneLine = (lines: string) => quote(`${lines}\n`).replaceAll("\n", `'"$nl"'`);

/** All that is written to the session: a line for the login user's shell, the program, and the program's input. */
async function* request(opening: string, { lines, input }: Program, id: string): AsyncGenerator<string | Uint8Array> {
  const mark = `\\001${id}`;
  const frame = [
    "session=$1 note=",
    "cleanup() { :; }; linger() { :; }",
    "finish() {",
    "  status=$?; set +e; trap '' HUP PIPE TERM; cleanup",
    `  printf '${mark}%s %s${mark}' "$status" "$note"; printf '${mark}${mark}' >&2; linger`,
    "}",
    "trap finish EXIT; trap 'exit 129' HUP; trap 'exit 141' PIPE; trap 'exit 143' TERM",
    `printf '${mark}'; printf '${mark}' >&2`,
  ].join("\n");
  // The frame goes first, so that the shell answers at once however long the program takes to send.
  // `read` goes byte by byte, so a program that needs no input of its own is read all at once.
  const rest = input ? RUN_LINE : 'eval "$(cat)"';
  const encode = input ? onOneLine : (line: string) => `${line}\n`;
  let text = [
    `${opening}nl=$(printf '\\n.'); nl=\${nl%.}; eval ${onOneLine(`${frame}\n${rest}\nexit`)}`,
    // In braces, a program whose end is lost is a syntax error, and no part of it runs.
    input ? "eval " : "{\n",
  ].join("\n");
  for (const line of lines) {
    text += encode(line);
    if (text.length < 32_000) continue;
    yield text;
    text = "";
  }
  yield `${text}exit\n${input ? "" : "}\n"}`;
  if (input && input !== "stop") yield* input();
}

/** Writes the chunks as fast as the channel takes them, and says whether it got to their end. */
async function feed(channel: ClientChannel, chunks: AsyncIterable<string | Uint8Array>, ended: Promise<void>) {
  // A closed channel never drains, so each wait also ends with the program.
  let over = false;
  let resume = () => {};
  const stop = () => {
    over = true;
    resume();
  };
  ended.then(stop, stop);
  channel.on("drain", () => resume());
  for await (const chunk of chunks) {
    if (over || !channel.writable) return false;
    if (channel.write(chunk)) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
    });
  }
  return true;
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
      const [, status, note] = /^(\d{1,3}) ([\w-]*)/.exec(trailer ?? "") ?? [];
      if (status === undefined) reject(new Error(`The shell on ${host.address} did not say how its work ended.`));
      else if (status === "0") resolve();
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
        return reject(started ? new CutShortError(message) : new ConnectError("dropped", message));
      }
      const how = killedBy ? `was killed by ${killedBy}` : `ended with status ${code}`;
      if (started) return reject(new CutShortError(`The shell on ${host.address} ${how}.`));
      reject(new NoShellError(host.address, how, noise.text()));
    });
  });
  return { begun, ended };
}
