import { sleep } from "../../runtime/abort";
import { execute } from "../commands/execute";
import { quote } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { readThroughSftp as readChunks } from "./hasher";
import { ifRefused, type Sftp, SftpError, shellOrSftp } from "./sftp";

export const MAX_DOWNLOAD_MIB = 16;
const MAX_BYTES = MAX_DOWNLOAD_MIB * 2 ** 20;
const MISSING = 44;
const POLL_MS = 500;
const SFTP_CHUNK_BYTES = 256 * 1024;
const NOT_REGULAR = "It is a directory or a special file. Only a regular file can be read.";
const TOO_LARGE = `It is over the limit of ${MAX_DOWNLOAD_MIB} MiB.`;

export interface Downloaded {
  bytes: Buffer;
  mode: number;
  /** A name, or the number if it has none. */
  owner: string;
  group: string;
}

/** Reads a file, through any links. It waits up to `waitMs` for the file to appear. */
export async function download(host: Host, path: string, sudo: boolean, waitMs: number): Promise<Downloaded> {
  // Programs and SFTP sessions start in the login's home.
  const place = path.startsWith("/") ? path : `./${path.replace(/^~(\/|$)/, "")}`;
  const deadline = Date.now() + waitMs;
  for (;;) {
    const file = await shellOrSftp(
      host,
      { sudo },
      () => readThroughShell(host, place, sudo),
      (sftp) => readThroughSftp(sftp, place),
    );
    if (file && file.bytes.length > MAX_BYTES) throw new Error(TOO_LARGE);
    if (file) return file;
    if (Date.now() < deadline) await sleep(Math.min(POLL_MS, deadline - Date.now()), host.options.signal);
    else if (waitMs > 0) throw new Error(`It did not appear within ${waitMs / 1000} s.`);
    else throw new Error("It does not exist. If the host is yet to write it, set wait.");
  }
}

/** The first bytes of a file, or nothing if there is none. */
export async function readStart(host: Host, path: string, sudo: boolean, count: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const lines = [`[ ! -f ${quote(path)} ] || head -c ${count} ${quote(path)}`];
  await shellOrSftp(
    host,
    { sudo },
    () => execute(host, { lines, sudo, stdout: (chunk) => chunks.push(chunk) }),
    async (sftp) => {
      const size = (await sftp.stat(path).catch(ifRefused))?.size;
      if (size) for await (const chunk of readChunks(sftp, path, Math.min(size, count))) chunks.push(chunk);
    },
  );
  return Buffer.concat(chunks);
}

async function readThroughShell(host: Host, path: string, sudo: boolean): Promise<Downloaded | undefined> {
  const fail = (message: string) => `{ echo ${quote(message)} >&2; exit 1; }`;
  const lines = [
    `file=${quote(path)}`,
    "export LC_ALL=C",
    // The first form is that of GNU and BusyBox, and the second that of the BSDs.
    "if stat -c %s / >/dev/null 2>&1; then set -- -c '%s:%a:%u:%U:%g:%G'; else set -- -f '%z:%Op:%u:%Su:%g:%Sg'; fi",
    'facts=$(stat -L "$@" "$file" 2>&1) || {',
    `  case $facts in *'No such file or directory') exit ${MISSING} ;; esac`,
    `  printf '%s\\n' "$facts" >&2; exit 1`,
    "}",
    `[ -f "$file" ] || ${fail(NOT_REGULAR)}`,
    `[ "\${facts%%:*}" -le ${MAX_BYTES} ] || ${fail(TOO_LARGE)}`,
    `printf '%s\\n' "$facts"`,
    // A file may grow meanwhile, and one in /proc does not tell its size.
    `head -c ${MAX_BYTES + 1} "$file"`,
  ];
  const chunks: Buffer[] = [];
  let received = 0;
  const stdout = (chunk: Buffer) => {
    // What is over the limit is refused anyway.
    if (received <= 2 * MAX_BYTES) chunks.push(chunk);
    received += chunk.length;
  };
  try {
    await execute(host, { lines, sudo, stdout });
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    if (error.status === MISSING) return undefined;
    // Only stderr is passed on: the other stream holds the file.
    throw new Error(error.stderr || `Reading it ended with status ${error.status}.`);
  }
  const output = Buffer.concat(chunks);
  const endOfFacts = output.indexOf("\n");
  const bytes = output.subarray(endOfFacts + 1);
  const facts = /^\d+:([0-7]{1,7}):(\d+):([^:]*):(\d+):([^:]*)$/.exec(
    output.toString("utf8", 0, Math.max(0, endOfFacts)),
  );
  if (!facts) throw new Error("The host's stat gave an answer that is not understood.");
  const [, mode = "", uid = "", owner, gid = "", group] = facts;
  const nameOr = (name: string | undefined, id: string) => (name && name !== "UNKNOWN" ? name : id);
  return { bytes, mode: Number.parseInt(mode, 8) & 0o7777, owner: nameOr(owner, uid), group: nameOr(group, gid) };
}

/** SFTP knows owners and groups by number only. */
async function readThroughSftp(sftp: Sftp, path: string): Promise<Downloaded | undefined> {
  const stats = await sftp.stat(path).catch((error) => {
    if (!(error instanceof SftpError && /no such file/i.test(error.reason))) throw error;
  });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error(NOT_REGULAR);
  if (stats.size > MAX_BYTES) throw new Error(TOO_LARGE);
  const file = await sftp.open(path, "r");
  const chunks: Buffer[] = [];
  try {
    for (let size = 0, got = 1; got > 0 && size <= MAX_BYTES; size += got) {
      const chunk = Buffer.allocUnsafe(SFTP_CHUNK_BYTES);
      got = await file.read(chunk, size);
      chunks.push(chunk.subarray(0, got));
    }
  } finally {
    await file.close();
  }
  return { bytes: Buffer.concat(chunks), mode: stats.mode & 0o7777, owner: `${stats.uid}`, group: `${stats.gid}` };
}
