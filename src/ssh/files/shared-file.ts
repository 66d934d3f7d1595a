// Reading a file that others write too, and replacing it only if nobody has done so since.
import { posix } from "node:path";
import { execute } from "../commands/execute";
import { quote } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { MAX_DOWNLOAD_MIB } from "./download";
import { type Entry, sha256, shortDigest } from "./entry";
import { erase } from "./erase";
import { inspect } from "./inspect";
import type { RecordChange } from "./record-change";
import type { RecordQuery } from "./records";
import type { RemoteState } from "./remote-state";
import { needingShell } from "./sftp";
import { bytesSource } from "./source";
import { overwriteOf } from "./takeover";
import { upload } from "./upload";
import { noWork, type Upload, type UploadOptions } from "./upload-plan";

export interface SharedFile {
  /** With no link in it. */
  path: string;
  /** Undefined if there is no file. */
  bytes: Buffer | undefined;
  /** What is known of the path that was asked for, and of its directory. */
  found: RemoteState;
}

const MAX_BYTES = MAX_DOWNLOAD_MIB * 2 ** 20;
const NEEDS_SHELL = "a block";
const CHANGED_NOTE = "changed";

/** Whether `replaceSharedFile` did nothing, because the file was no longer the one that had been read. */
export const wasChangedMeanwhile = (error: unknown): boolean =>
  error instanceof ExitError && error.note === CHANGED_NOTE;

export async function readSharedFile(
  host: Host,
  path: string,
  sudo: boolean,
  records?: RecordQuery,
): Promise<SharedFile> {
  const entries: Entry[] = [
    { path: posix.dirname(path), kind: "parent", mode: 0 },
    { path, kind: "file", mode: 0 },
  ];
  const [file, found] = await Promise.all([
    needingShell(host, NEEDS_SHELL, () => readThroughLinks(host, path, sudo)),
    inspect(host, entries, { sudo, detailed: true, records, needsShell: NEEDS_SHELL }, () => false),
  ]);
  return { ...file, found };
}

async function readThroughLinks(host: Host, path: string, sudo: boolean) {
  const lines = [
    `export LC_ALL=C; file=${quote(path)}`,
    'if said=$(ls -dL "$file" 2>&1); then',
    `  [ -f "$file" ] || { echo 'It is a directory or a special file.' >&2; exit 1; }`,
    `  printf F; readlink -f "$file" && printf '\\0' && head -c ${MAX_BYTES + 1} "$file"`,
    "else",
    `  case $said in *'No such file or directory' | *'Not a directory') ;; *) printf %s "$said" >&2; exit 1 ;; esac`,
    `  printf M; (cd -P ${quote(posix.dirname(path))} && pwd -P) 2>/dev/null; printf '\\0'`,
    "fi",
  ];
  const chunks: Buffer[] = [];
  let received = 0;
  const stdout = (chunk: Buffer) => {
    if (received <= 2 * MAX_BYTES) chunks.push(chunk);
    received += chunk.length;
  };
  await execute(host, { lines, sudo, shared: "reads", stdout });
  const output = Buffer.concat(chunks);
  const end = output.indexOf(0);
  const [, kind, real] = /^([FM])(?:(\/.*)\n)?$/s.exec(output.toString("utf8", 0, Math.max(0, end))) ?? [];
  if (kind === "M") return { path: real ? posix.join(real, posix.basename(path)) : path, bytes: undefined };
  if (!real) throw new Error("The host's readlink gave an answer that is not understood.");
  const bytes = output.subarray(end + 1);
  if (bytes.length > MAX_BYTES) throw new Error(`It is over the limit of ${MAX_DOWNLOAD_MIB} MiB.`);
  return { path: real, bytes };
}

/**
 * Lines that end the program unless the file still has the bytes, the mode and the owner that were read. Where the host
 * has flock, other runs of Terraform then wait until the program has ended.
 */
function unlessChanged({ path, bytes, found }: SharedFile): string[] {
  const [file, directory] = [quote(path), quote(posix.dirname(path))];
  const { mode = 0, uid = 0, gid = 0 } = found({ path }).details ?? {};
  const isSame = bytes
    ? `[ "$(find ${file} -prune -type f -perm 0${mode.toString(8)} -user ${uid} -group ${gid})" ] && ` +
      `case $($sum < ${file}) in ${sha256(bytes)}*) ;; *) false ;; esac`
    : `[ ! -e ${file} ] && [ ! -L ${file} ]`;
  return [
    "find_hasher",
    `if command -v flock >/dev/null && [ -r ${directory} ]; then`,
    `  exec 9< ${directory}`,
    // Status 1 means that the lock is taken. Anyone may take it, so the wait has an end. BusyBox has no option for that.
    "  for try in 1 2 3 4 5 6 7 8 9 10; do flock -n 9 2>/dev/null && break; [ $? = 1 ] || break; sleep 1; done",
    "fi",
    `{ ${isSame}; } || { note=${CHANGED_NOTE}; exit 1; }`,
  ];
}

export interface Replacement extends UploadOptions {
  /** Undefined removes the file. */
  bytes: Buffer | undefined;
  /** Whether bytes go that we did not write, so that the file needs a copy. */
  losesTheirs: boolean;
  records: RecordChange;
  stage: string;
  /** Called if the host may have changed, also when the replacement fails. */
  onChange?(): void;
}

/** Keeps the file's mode, owner and other names. Says whether the host has a store, which then has the records. */
export async function replaceSharedFile(host: Host, file: SharedFile, replacement: Replacement): Promise<boolean> {
  const { path, found } = file;
  const { bytes, losesTheirs, records, stage, onChange, sudo, validate, onBackup } = replacement;
  const expendable = file.bytes && !losesTheirs ? sha256(file.bytes) : undefined;
  const precondition = unlessChanged(file);
  if (!bytes) {
    const files = [{ path, ours: expendable ? [shortDigest(expendable)] : [] }];
    await erase(host, { sudo, onBackup }, { files, records, precondition });
    return false;
  }

  const work = noWork(posix.dirname(path), found.worker);
  const options = { sudo, validate, onBackup, followLinks: true };
  if (!file.bytes?.equals(bytes)) {
    const [there, directory] = [found({ path }), found({ path: work.root })];
    const [item] = bytesSource(bytes, there.details?.mode ?? 0o644).items;
    Object.assign(item, { path, formerDigest: expendable });
    const refuse = () => {
      throw new Error(`${path}: Permission denied. The login can neither write to it nor keep its owner and group.`);
    };
    const place = { found: there, directory, directoryIsOurs: false, worker: found.worker };
    if (there.details) work.old.set(item, overwriteOf(item, place, options, refuse));
    work.send.push(item);
  }
  const job: Upload = {
    work,
    fresh: new Map(),
    options,
    parents: [],
    stage,
    records,
    precondition,
    mayHaveChanged: false,
  };
  try {
    await upload(host, job);
  } finally {
    if (job.mayHaveChanged) onChange?.();
  }
  return job.isRecorded === true;
}
