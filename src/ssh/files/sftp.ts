// Some logins get SFTP and no shell. That is slower for many files, so it is tried only when a shell was refused.
import type { FileEntry, InputAttributes, SFTPWrapper, Stats } from "ssh2";
import { abandonOnAbort, waitAtMost } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { answered, STOP_MS } from "../commands/shell-session";
import type { Connection } from "../connection";
import { ExitError, NoShellError } from "../errors";
import type { Host } from "../host";
import type { Access } from "./entry";

const ignore = () => {};
const withoutShell = new WeakSet<Connection>();

export async function shellOrSftp<T>(
  host: Host,
  access: Access,
  throughShell: () => Promise<T>,
  throughSftp: (sftp: Sftp) => Promise<T>,
): Promise<T> {
  let session: SFTPWrapper;
  try {
    if (!withoutShell.has(host.connection)) return await throughShell();
    session = await answered(host, host.sftp());
  } catch (error) {
    if (!(error instanceof NoShellError)) throw error;
    session = await answered(host, host.sftp()).catch(() => Promise.reject(error));
    withoutShell.add(host.connection);
  }
  const { signal } = host.options;
  try {
    refuseWhatNeedsShell(host, access);
    const working = throughSftp({ ...wrap(host, session, signal), uninterrupted: wrap(host, session) });
    // After an abort, the work gets a moment to clean up.
    return await abandonOnAbort(signal, working).finally(() =>
      waitAtMost(STOP_MS, working.then(ignore, ignore), ignore),
    );
  } finally {
    session.end();
  }
}

/** Does work that SFTP cannot do. `what` names it in the error that a login without a shell gets. */
export const needingShell = <T>(host: Host, what: string, work: () => Promise<T>): Promise<T> =>
  shellOrSftp(host, { sudo: false, needsShell: what }, work, work);

function refuseWhatNeedsShell({ address }: Host, { sudo, owner, group, needsShell }: Access): void {
  const named = [owner, group].some((account) => account && !/^\d+$/.test(account));
  const what = sudo ? "sudo" : (needsShell ?? (named && "an owner or a group by name, unlike one by number,"));
  if (what) throw new Error(`${address} lets this login use only SFTP, and ${what} needs a shell.`);
}

/** The server refused a request. It is what a failed command is to a shell. */
export class SftpError extends ExitError {
  constructor(
    readonly path: string,
    readonly reason: string,
    readonly code: number,
  ) {
    super(1, `${path}: ${reason}`);
  }
}

export const NO_SUCH_FILE = 2;
export const PERMISSION_DENIED = 3;
const UNSUPPORTED = 8;
const READ_ONLY_MOUNT = 1;

/** Whether a request failed because the login may not write in this directory, and not because the disk is full. */
export async function isForbidden(sftp: Sftp, error: unknown, directory: string): Promise<boolean> {
  if (!(error instanceof SftpError)) return false;
  if (error.code === PERMISSION_DENIED || error.code === UNSUPPORTED) return true;
  // A full disk and a read-only one both give "Failure".
  return ((await sftp.mountFlags(directory).catch(() => 0)) & READ_ONLY_MOUNT) !== 0;
}

/** For a `catch`: gives nothing if the server refused, and lets a broken connection through. */
export function ifRefused(error: unknown): undefined {
  if (!(error instanceof SftpError)) throw error;
}

export type SftpRequests = ReturnType<typeof wrap>;
/** Requests fail once the host's signal has aborted. Those under `uninterrupted` go on, for cleaning up. */
export type Sftp = SftpRequests & { uninterrupted: SftpRequests };
type Done<T> = (error: Error | null | undefined, result: T) => void;

function wrap({ address, connection }: Host, session: SFTPWrapper, signal?: AbortSignal) {
  let closed = false;
  // ssh2 never answers the request that it makes by itself after a break, as it does to close a listed directory.
  const waiting = new Set<(error: Error) => void>();
  const broken = () => new Error(`The connection to ${address} broke before the work was done.`);
  for (const event of ["end", "close", "error"]) {
    session.on(event, () => {
      closed = true;
      for (const fail of waiting) fail(broken());
    });
  }
  async function send<T = void>(path: string, request: (done: Done<T>) => void): Promise<T> {
    // If the connection breaks while a session opens, ssh2 hands that session over already closed.
    if (closed || !connection.alive) throw broken();
    try {
      return await new Promise<T>((resolve, reject) => {
        waiting.add(reject);
        request((error, result) => {
          waiting.delete(reject);
          if (error) reject(error);
          else resolve(result);
        });
      });
    } catch (error) {
      const code = error instanceof Error && "code" in error ? error.code : undefined;
      if (typeof code === "number") throw new SftpError(path, messageOf(error), code);
      throw closed ? broken() : error;
    }
  }
  async function ask<T = void>(path: string, request: (done: Done<T>) => void): Promise<T> {
    signal?.throwIfAborted();
    return send(path, request);
  }
  const open = async (path: string, flags: "r" | "r+" | "w" | "wx") => {
    const handle = await ask<Buffer>(path, (done) => session.open(path, flags, { mode: 0o600 }, done));
    return {
      read: (into: Buffer, at: number) =>
        ask<number>(path, (done) => session.read(handle, into, 0, into.length, at, done)),
      write: (bytes: Buffer, at: number) =>
        ask(path, (done) => session.write(handle, bytes, 0, bytes.length, at, done)),
      truncate: (size: number) => ask(path, (done) => session.fsetstat(handle, { size }, done)),
      close: () => send(path, (done) => session.close(handle, done)),
    };
  };
  return {
    open,
    lstat: (path: string) => ask<Stats>(path, (done) => session.lstat(path, done)),
    stat: (path: string) => ask<Stats>(path, (done) => session.stat(path, done)),
    list: async (path: string) =>
      (await ask<FileEntry[]>(path, (done) => session.readdir(path, done))).map(({ filename }) => filename),
    mountFlags: async (path: string) =>
      Number((await ask<{ f_flag: number }>(path, (done) => session.ext_openssh_statvfs(path, done))).f_flag),
    readlink: (path: string) => ask<string>(path, (done) => session.readlink(path, done)),
    realpath: (path: string) => ask<string>(path, (done) => session.realpath(path, done)),
    set: (path: string, attributes: InputAttributes) => ask(path, (done) => session.setstat(path, attributes, done)),
    mkdir: (path: string, mode: number) => ask(path, (done) => session.mkdir(path, { mode }, done)),
    rmdir: (path: string) => ask(path, (done) => session.rmdir(path, done)),
    unlink: (path: string) => ask(path, (done) => session.unlink(path, done)),
    symlink: (target: string, path: string) => ask(path, (done) => session.symlink(target, path, done)),
    /** The plain rename of SFTP replaces nothing, so a server without OpenSSH's has the old file moved aside first. */
    async replace(from: string, to: string) {
      try {
        await ask(to, (done) => session.ext_openssh_rename(from, to, done));
      } catch (error) {
        if (!/does not support/.test(messageOf(error))) throw error;
        const rename = (old: string, next: string) => send(to, (done) => session.rename(old, next, done));
        const aside = `${from}~`;
        await rename(to, aside).catch(ifRefused);
        await rename(from, to).catch(async (failed) => {
          await rename(aside, to).catch(ifRefused);
          throw failed;
        });
        await send(to, (done) => session.unlink(aside, done)).catch(ifRefused);
      }
    },
  };
}

/** Works on several items at once, since each request waits for its answer. After a failure it starts no more. */
export async function inParallel<T>(
  items: Iterable<T>,
  work: (item: T) => Promise<unknown>,
  width = 32,
): Promise<void> {
  const queue = items[Symbol.iterator]();
  const errors: unknown[] = [];
  const worker = async () => {
    while (errors.length === 0) {
      const next = queue.next();
      if (next.done) return;
      await work(next.value);
    }
  };
  await Promise.all(Array.from({ length: width }, () => worker().catch((error) => errors.push(error))));
  queue.return?.();
  if (errors.length > 0) throw errors[0];
}
