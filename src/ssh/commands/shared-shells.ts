// A new session costs two round trips and a login shell's start-up. So our own short programs leave their shell open, and
// the next one takes a single round trip. The user's commands always get a new session, with its start-up files read anew.
import type { ClientChannel } from "ssh2";
import { abandonOnAbort } from "../../runtime/abort";
import { type Connection, MAX_SESSIONS } from "../connection";
import { ConnectError, NoShellError } from "../errors";
import type { Host } from "../host";
import { type Program, runProgram } from "./shell-session";

/** One session stays free for other work. */
const MAX_SHELLS = MAX_SESSIONS - 1;
/** A shell that stays open reads byte by byte, which beyond these sizes takes longer than a new session. */
const SHORT_PROGRAM_CHARACTERS = 32_000;
const SHORT_INPUT_BYTES = 16_384;

interface Shells {
  /** The short programs that are running, each until it has ended. */
  running: Set<Promise<unknown>>;
  /** Whether a shell has said that it stays. Until then, none is sent input in a line. */
  canStay: boolean;
}

const shellsByConnection = new WeakMap<Connection, Map<string, Shells>>();

function shellsOf(connection: Connection, kind: string): Shells {
  const byKind = shellsByConnection.get(connection) ?? new Map<string, Shells>();
  const shells = byKind.get(kind) ?? { running: new Set(), canStay: false };
  shellsByConnection.set(connection, byKind.set(kind, shells));
  return shells;
}

function isShort({ lines, input, inputBytes = Number.POSITIVE_INFINITY }: Program, { canStay }: Shells): boolean {
  if (input && !(canStay && inputBytes <= SHORT_INPUT_BYTES)) return false;
  let length = 0;
  for (const line of lines) {
    length += line.length;
    if (length > SHORT_PROGRAM_CHARACTERS) return false;
  }
  return true;
}

type Run = (host: Host, program: Program) => Promise<void>;

/** Runs a program in an open shell if there is one, and otherwise by `inNewSession`. */
export async function runInSharedShell(host: Host, program: Program, inNewSession: Run): Promise<void> {
  // Root's shell serves only those who gave the same password.
  const kind = program.sudo ? `root ${host.sudoPassword}` : "login";
  const shells = shellsOf(host.connection, kind);
  if (!isShort(program, shells)) return runInAnyShell(host, kind, program, inNewSession);

  while (shells.running.size >= MAX_SHELLS) await abandonOnAbort(host.options.signal, Promise.race(shells.running));
  function keep(channel: ClientChannel) {
    shellsOf(host.connection, kind).canStay = true;
    host.connection.keepIdle(kind, channel);
  }
  const running = runInAnyShell(host, kind, { ...program, keep }, inNewSession);
  const ended: Promise<unknown> = running.catch(() => {}).then(() => shells.running.delete(ended));
  shells.running.add(ended);
  return running;
}

async function runInAnyShell(host: Host, kind: string, program: Program, inNewSession: Run): Promise<void> {
  host.options.signal.throwIfAborted();
  const isRepeatable = program.shared === "reads";
  const idle = host.connection.takeIdle(kind, isRepeatable);
  if (!idle) return inNewSession(host, program);
  try {
    await runProgram(host, idle.channel, undefined, { ...program, begin: idle.answered });
  } catch (error) {
    // A shell that ended without a word ran nothing. If the connection broke instead, we cannot know.
    const isDropped = error instanceof ConnectError && error.failure === "dropped";
    if (!(error instanceof NoShellError || (isDropped && isRepeatable))) throw error;
    idle.answered();
    await inNewSession(host, program);
  } finally {
    idle.answered();
  }
}
