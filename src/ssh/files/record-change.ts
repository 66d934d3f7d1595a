// Adding and dropping records, through a shell and through SFTP.
import { onEach, quote } from "../commands/quoting";
import { ExitError } from "../errors";
import { childPath } from "./entry";
import { MARK_PREFIX } from "./marks";
import { packEntries } from "./packed-entries";
import { formatName, RECORD_PREFIX, type RecordBody, type RecordName } from "./records";
import { ifRefused, inParallel, isForbidden, type Sftp, SftpError, type SftpRequests } from "./sftp";
import type { SftpStore } from "./store";

/** What one step does to the store. */
export interface RecordChange {
  add?: RecordName & RecordBody;
  drop: readonly string[];
  /** Staging directories that earlier writes may have left. */
  staleStages: readonly string[];
  /**
   * The step goes ahead only if the records that match `patterns` are among `seen`, and those in `required` are still
   * there. So a step that was delayed on its way to the host does nothing once a later run has been there.
   */
  expected?: { patterns: readonly string[]; seen: readonly string[]; required: readonly string[] };
}

export const NO_RECORD_CHANGE: RecordChange = { drop: [], staleStages: [] };

/** One line that starts with the name, so that `cat` can print many records at once, even if one was cut short. */
export function recordText(record: RecordName & RecordBody): string {
  const { entries, stage, kept } = record;
  return `\n${formatName(record)} ${JSON.stringify({ stage, kept, entries: packEntries(entries) })}\n`;
}

const cannotRecord = (store: string) => `Cannot write a record of the change in ${store}. Is its disk full?`;
const OVERTAKEN = "Another run of Terraform has changed these files in the meantime. Apply again.";

/** Defines `is_latest`, which fails if a later run has been here. */
export function isLatestFunction({ expected }: RecordChange): string[] {
  if (!expected) return ["is_latest() { :; }"];
  const { patterns, seen, required } = expected;
  return [
    "is_latest() {",
    `  [ -z "$store" ] || for file in ${patterns.map((pattern) => `"$store"/${RECORD_PREFIX}${pattern}`).join(" ")}; do`,
    `    [ ! -f "$file" ] || case \${file##*/} in ${["''", ...seen].join("|")}) ;; *) return 1 ;; esac`,
    "  done",
    ...required.map((name) => `  [ -f "$store/${name}" ] || return 1`),
    "}",
  ];
}

/** Ends the program unless it is still wanted. The printf fails if the client has gone. */
export const EXIT_UNLESS_WANTED = `printf '\\0' || exit; is_latest || { echo ${quote(OVERTAKEN)} >&2; exit 1; }`;

/** `staged` is a file on the host that holds the record's text already. Otherwise the text is part of the lines. */
export function addRecordLines({ add }: RecordChange, staged?: string): string[] {
  if (!add) return [];
  const file = `"$store/${formatName(add)}"`;
  const printed = () => (recordText(add).match(/.{1,32000}/gs) ?? []).map((piece) => `printf %s ${quote(piece)}`);
  return [
    `record() { ${staged ? `cat ${quote(staged)}` : printed().join(" &&\n")}; }`,
    `[ -z "$store" ] || { make_store && (umask 077; record > ${file}); } || {`,
    `  rm -f ${file}; rmdir "$store" 2>/dev/null || :`,
    `  echo "${cannotRecord("$store")}" >&2; exit 1`,
    "}",
  ];
}

export const sweepLines = ({ staleStages }: RecordChange): string[] =>
  onEach("rm -rf", staleStages, " 2>/dev/null || :");

export const dropRecordLines = ({ drop }: RecordChange): string[] =>
  drop.length > 0 ? [`rm -f ${drop.map((name) => `"$store/${name}"`).join(" ")}`] : [];

/** With the last record, the marks have no reader left. The store goes too, unless it holds backups. */
export const TIDY_STORE = `set -- "$store"/${RECORD_PREFIX}*
[ -z "$store" ] || [ -e "$1" ] || { rm -f "$store"/${MARK_PREFIX}*; rmdir "$store"; } 2>/dev/null || :`;

/** Says whether there was a place for it. */
export async function addRecordThroughSftp(sftp: Sftp, store: SftpStore, { add }: RecordChange): Promise<boolean> {
  const directory = add && (await store.make());
  if (!add || !directory) return false;
  const file = await sftp.open(childPath(directory, formatName(add)), "w").catch(async (error) => {
    // Some servers take only certain files. The write then goes on as it does without a store.
    if (!(await isForbidden(sftp, error, directory))) throw error;
  });
  await file
    ?.write(Buffer.from(recordText(add)), 0)
    .finally(file.close)
    .catch((error) => {
      throw error instanceof SftpError ? new ExitError(1, `${error.message}\n${cannotRecord(directory)}`) : error;
    });
  return file !== undefined;
}

export async function sweepThroughSftp(sftp: Sftp, { staleStages }: RecordChange): Promise<void> {
  await inParallel(staleStages, async (stage) => {
    if (!(await sftp.lstat(stage).catch(ifRefused))?.isDirectory()) return;
    const names = (await sftp.list(stage).catch(ifRefused)) ?? [];
    await inParallel(names, (name) => sftp.unlink(childPath(stage, name)).catch(ifRefused));
    await sftp.rmdir(stage).catch(ifRefused);
  });
}

export async function dropThroughSftp(
  sftp: SftpRequests,
  { path }: SftpStore,
  names: readonly string[],
): Promise<void> {
  if (path) await inParallel(names, (name) => sftp.unlink(childPath(path, name)).catch(ifRefused));
}

/** Does what `TIDY_STORE` does. */
export async function tidyThroughSftp(sftp: SftpRequests, store: SftpStore): Promise<void> {
  const names = store.path && (await sftp.list(store.path).catch(ifRefused));
  if (!store.path || !names || names.some((name) => name.startsWith(RECORD_PREFIX))) return;
  const marks = names.filter((name) => name.startsWith(MARK_PREFIX));
  await dropThroughSftp(sftp, store, marks);
  await sftp.rmdir(store.path).catch(ifRefused);
}
