import { randomBytes } from "node:crypto";
import type { ClientChannel } from "ssh2";
import { abandonOnAbort, waitAtMost } from "../../runtime/abort";
import { SLOW_LOGIN_MS } from "../connection";
import { ConnectError, CutShortError, ExitError, NoShellError } from "../errors";
import type { Host } from "../host";
import { tail } from "../tail";
import { readMarked } from "./marked-output";
import {
  type HeldTexts,
  lastRequest,
  READ_AND_RUN,
  type Request,
  RUN_LINE,
  RUN_LINES,
  STAYS,
  subshellRequest,
} from "./shell-request";

export interface Program extends Request {
  sudo: boolean;
  /**
   * Lets it run in a shell that is already open. It must then run no command of the user's, and leave no process behind.
   * One that only reads is sent again if that shell's connection turns out to be dead.
   */
  shared?: "reads" | "writes";
  /** The size of the input, if that is known and all of it can be had before the program starts. */
  inputBytes?: number;
  stdout?(chunk: Buffer): void;
  stderr?(chunk: Buffer): void;
  /** Called at the shell's first answer. */
  begin?(): void;
  /** Has the program run in a subshell. If it succeeds, this gets the shell, which is then waiting for another line. */
  keep?(channel: ClientChannel): void;
}

const STDERR_BYTES = 16_384;
/** How long work that was told to stop may take to clean up. */
export const STOP_MS = 4_000;

const heldTexts = new WeakMap<ClientChannel, HeldTexts>();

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

/**
 * Sends `opening`, after which a shell must be reading a line to run, and has that shell run the program. A shell that
 * was kept has no opening.
 */
export async function runProgram(host: Host, channel: ClientChannel, opening: string | undefined, program: Program) {
  const { signal } = host.options;
  const id = randomBytes(12).toString("hex");
  const { begun, ended, unwatch } = watch(channel, host, program, `\x01${id}`);
  const held: HeldTexts = heldTexts.get(channel) ?? new Map();
  const request = program.keep
    ? subshellRequest(opening === undefined ? "" : opening + RUN_LINES, program, id, held)
    : lastRequest(opening ?? "", program, id);
  let stays = false;
  let stoppable = false;
  try {
    const fed = feed(channel, request, ended).then((whole) => {
      stoppable = whole && program.input === "stop";
      if (whole && !stoppable && !program.keep) channel.end();
    });
    const finished = Promise.race([ended, fed.then(() => ended)]);
    await answered(host, Promise.race([begun, finished]));
    ({ stays } = await abandonOnAbort(signal, finished));
  } catch (error) {
    // Let the program clean up: it stops on the line, or at the early end of its input.
    if (channel.writable) channel.end(stoppable && signal.aborted ? "\n" : undefined);
    await waitAtMost<unknown>(STOP_MS, ended, () => {}).catch(() => {});
    throw error;
  } finally {
    if (stays && channel.writable) {
      unwatch();
      heldTexts.set(channel, held);
      program.keep?.(channel);
    } else {
      // A background job may hold the output open for ever.
      channel.eof();
      channel.close();
    }
  }
}

/** Writes the chunks as fast as the channel takes them, and says whether it got to their end. */
async function feed(channel: ClientChannel, chunks: AsyncIterable<string | Uint8Array>, ended: Promise<unknown>) {
  // A closed channel never drains, so each wait also ends with the program.
  let over = false;
  let resume = () => {};
  const stop = () => {
    over = true;
    resume();
  };
  ended.then(stop, stop);
  for await (const chunk of chunks) {
    if (over || !channel.writable) return false;
    if (channel.write(chunk)) continue;
    await new Promise<void>((resolve) => {
      resume = resolve;
      channel.once("drain", resolve);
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
    begin = () => {
      // Not after the promise: the channel may close in the same tick, and the program must not count as never run.
      started = true;
      resolve();
    };
  }).then(() => program.begin?.());
  let unwatch = () => {};
  const ended = new Promise<{ stays: boolean }>((resolve, reject) => {
    let trailer: string | undefined;
    let stderrEnded = false;
    const settle = () => {
      const [, status, note, stays] = /^(\d{1,3}) ([\w-]*)(?: (\w+))?/.exec(trailer ?? "") ?? [];
      if (status === undefined) reject(new Error(`The shell on ${host.address} did not say how its work ended.`));
      else if (status === "0") resolve({ stays: stays === STAYS });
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
    const onClose = (code?: number | null, killedBy?: string) => {
      if (trailer !== undefined) return settle();
      if (typeof code !== "number" && !killedBy) {
        const message = `The connection to ${host.address} broke before the work was done.`;
        return reject(started ? new CutShortError(message) : new ConnectError("dropped", message));
      }
      const how = killedBy ? `was killed by ${killedBy}` : `ended with status ${code}`;
      if (started) return reject(new CutShortError(`The shell on ${host.address} ${how}.`));
      reject(new NoShellError(host.address, how, noise.text()));
    };
    channel.on("data", readStdout).on("error", reject).once("close", onClose).stderr.on("data", readStderr);
    unwatch = () => {
      channel.off("data", readStdout).off("error", reject).off("close", onClose).stderr.off("data", readStderr);
    };
  });
  return { begun, ended, unwatch };
}
