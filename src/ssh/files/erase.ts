import { execute } from "../commands/execute";
import { readFields } from "../commands/fields";
import { chmodEach, onEach } from "../commands/quoting";
import type { Host } from "../host";
import {
  BACKUP_FUNCTIONS,
  type BackupOptions,
  explainBackupFailure,
  type Guarded,
  guardedLines,
  guardThroughSftp,
  readBackups,
} from "./backup";
import { type Entry, pathsOf } from "./entry";
import { quickHasherLines } from "./hasher";
import { MARK_FUNCTIONS, markOf, markThroughSftp, releaseLines, releaseThroughSftp } from "./marks";
import {
  addRecordLines,
  addRecordThroughSftp,
  dropRecordLines,
  dropThroughSftp,
  EXIT_UNLESS_WANTED,
  isLatestFunction,
  NO_RECORD_CHANGE,
  type RecordChange,
  sweepLines,
  sweepThroughSftp,
  TIDY_STORE,
  tidyThroughSftp,
} from "./record-change";
import { ifRefused, inParallel, type Sftp, shellOrSftp } from "./sftp";
import { FIND_STORE, openStore } from "./store";

export interface Erasure {
  files: readonly Guarded[];
  /** From the top down. One goes if it is empty, and is `created` or has a mark. */
  directories: readonly Entry[];
  /** Directories that must be made writable for the time, with the modes that they have. */
  locked: readonly { path: string; mode: number }[];
  /** Paths that we made and leave to another resource. They get a mark. */
  handedOver: readonly string[];
  /** Paths whose mark is no longer needed. */
  unmarked: readonly string[];
  /** It is made last, and only if all the files are gone. */
  records: RecordChange;
  /** A directory at or below the store, for a login that has only SFTP and cannot write to its home. */
  near: string;
  /** Shell lines that run first, and may end the program. */
  precondition?: readonly string[];
}

type Options = BackupOptions & { sudo: boolean };

const NOTHING: Erasure = {
  files: [],
  directories: [],
  locked: [],
  handedOver: [],
  unmarked: [],
  records: NO_RECORD_CHANGE,
  near: "/",
};

/** Removes what it is told to, in one round trip where there is a shell. `remove` decides what that is. */
export function erase(host: Host, options: Options, parts: Partial<Erasure>): Promise<void> {
  const erasure = { ...NOTHING, ...parts };
  if (!options.onBackup) erasure.files = erasure.files.map(({ path }) => ({ path, ours: undefined }));
  return shellOrSftp(
    host,
    { sudo: options.sudo },
    () => eraseThroughShell(host, options, erasure),
    (sftp) => eraseThroughSftp(sftp, options, erasure),
  );
}

async function eraseThroughShell(host: Host, options: Options, erasure: Erasure): Promise<void> {
  const { files, directories, locked, handedOver, unmarked, records } = erasure;
  const lines = [
    "export LC_ALL=C",
    FIND_STORE,
    MARK_FUNCTIONS,
    BACKUP_FUNCTIONS,
    `failed=0; delete() { rm -f "$@" 2>/dev/null || for name do rm -f "$here/\${name#./}" || failed=1; done; }`,
    ...quickHasherLines(files),
    ...isLatestFunction(records),
    ...(erasure.precondition ?? []),
    EXIT_UNLESS_WANTED,
    "cleanup() { :",
    ...chmodEach(locked.toReversed(), " 2>/dev/null"),
    "}",
    ...onEach("chmod u+rwx", pathsOf(locked), " 2>/dev/null"),
    ...handedOver.map((path) => `mark ${markOf(path)} 2>/dev/null`),
    ...guardedLines(files, "delete", '[ ! -e "$here" ] || failed=1'),
    "cd /",
    ...sweepLines(records),
    ...releaseLines(directories),
    "[ $failed = 0 ] || exit 1",
    ...onEach("unmark", unmarked.map(markOf)),
    ...addRecordLines(records),
    ...dropRecordLines(records),
    records.drop.length > 0 ? TIDY_STORE : 'rmdir "$store" 2>/dev/null || :',
  ];
  const stdout = readFields(readBackups(options)).push;
  await execute(host, { lines, sudo: options.sudo, shared: "writes", stdout }).catch((error) => {
    throw explainBackupFailure(error);
  });
}

async function eraseThroughSftp(sftp: Sftp, options: Options, erasure: Erasure): Promise<void> {
  const { files, directories, locked, handedOver, unmarked, records, near } = erasure;
  const store = await openStore(sftp, near);
  try {
    for (const { path, mode } of locked) await sftp.set(path, { mode: mode | 0o700 }).catch(ifRefused);
    await markThroughSftp(sftp, store, handedOver);
    await inParallel(files, async (file) => {
      await guardThroughSftp(sftp, store, file, options);
      await sftp.unlink(file.path).catch(async (error) => {
        if (await sftp.lstat(file.path).catch(ifRefused)) throw error;
      });
    });
    await sweepThroughSftp(sftp, records);
    await releaseThroughSftp(sftp, store, directories);
  } finally {
    for (const { path, mode } of locked.toReversed()) await sftp.uninterrupted.set(path, { mode }).catch(ifRefused);
  }
  await addRecordThroughSftp(sftp, store, records);
  await dropThroughSftp(sftp, store, [...unmarked.map(markOf), ...records.drop]);
  if (records.drop.length > 0) await tidyThroughSftp(sftp, store);
  else if (store.path) await sftp.rmdir(store.path).catch(ifRefused);
}
