// Some logins get SFTP and no shell. That is slower for many files, so it is tried only when a shell was refused.
import { promisify } from "node:util";
import type { InputAttributes, SFTPWrapper, Stats } from "ssh2";
import { abandonOnAbort } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { answered } from "../commands/shell-session";
import type { Connection } from "../connection";
import { ExitError, NoShellError } from "../errors";
import type { Host } from "../host";
import type { Access } from "./entry";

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
  try {
    refuseWhatNeedsShell(host, access);
    return await abandonOnAbort(host.options.signal, throughSftp(wrap(host, session)));
  } finally {
    session.end();
  }
}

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
  ) {
    super(1, `${path}: ${reason}`);
  }
}

/** For a `catch`: gives nothing if the server refused, and lets a broken connection through. */
export function ifRefused(error: unknown): undefined {
  if (!(error instanceof SftpError)) throw error;
}

export type Sftp = ReturnType<typeof wrap>;
type Done<T> = (error: Error | null | undefined, result: T) => void;

function wrap({ address }: Host, session: SFTPWrapper) {
  let closed = false;
  for (const event of ["end", "close", "error"]) {
    session.on(event, () => {
      closed = true;
    });
  }
  async function ask<T = void>(path: string, request: (done: Done<T>) => void): Promise<T> {
    const broken = () => new Error(`The connection to ${address} broke before the work was done.`);
    if (closed) throw broken();
    try {
      return await promisify(request)();
    } catch (error) {
      const code = error instanceof Error && "code" in error ? error.code : undefined;
      if (typeof code === "number") throw new SftpError(path, messageOf(error));
      throw closed ? broken() : error;
    }
  }
  const open = async (path: string, flags: "r" | "w" | "wx") => {
    const handle = await ask<Buffer>(path, (done) => session.open(path, flags, { mode: 0o600 }, done));
    return {
      read: (into: Buffer, at: number) =>
        ask<number>(path, (done) => session.read(handle, into, 0, into.length, at, done)),
      write: (bytes: Buffer, at: number) =>
        ask(path, (done) => session.write(handle, bytes, 0, bytes.length, at, done)),
      close: () => ask(path, (done) => session.close(handle, done)),
    };
  };
  return {
    open,
    lstat: (path: string) => ask<Stats>(path, (done) => session.lstat(path, done)),
    stat: (path: string) => ask<Stats>(path, (done) => session.stat(path, done)),
    readlink: (path: string) => ask<string>(path, (done) => session.readlink(path, done)),
    realpath: (path: string) => ask<string>(path, (done) => session.realpath(path, done)),
    set: (path: string, attributes: InputAttributes) => ask(path, (done) => session.setstat(path, attributes, done)),
    mkdir: (path: string, mode: number) => ask(path, (done) => session.mkdir(path, { mode }, done)),
    rmdir: (path: string) => ask(path, (done) => session.rmdir(path, done)),
    unlink: (path: string) => ask(path, (done) => session.unlink(path, done)),
    symlink: (target: string, path: string) => ask(path, (done) => session.symlink(target, path, done)),
    /** The plain rename of SFTP replaces nothing, so a server without OpenSSH's has the old file removed first. */
    async replace(from: string, to: string) {
      try {
        await ask(to, (done) => session.ext_openssh_rename(from, to, done));
      } catch (error) {
        if (!/does not support/.test(messageOf(error))) throw error;
        await ask(to, (done) => session.unlink(to, done)).catch(ifRefused);
        await ask(to, (done) => session.rename(from, to, done));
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
