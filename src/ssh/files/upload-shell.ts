import { posix } from "node:path";
import { groupBy } from "../../runtime/group-by";
import { execute } from "../commands/execute";
import { readFields } from "../commands/fields";
import { chmodEach, onEach } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { packedMode } from "./archive";
import { BACKUP_FUNCTIONS, explainBackupFailure, guardedLines, readBackups } from "./backup";
import { type Access, childPath, isDirectory, isLocked, pathsOf } from "./entry";
import { quickHasherLines } from "./hasher";
import { inPlaceLines, REWRITE_FUNCTIONS } from "./in-place";
import { MARK_FUNCTIONS, markOf, releaseLines } from "./marks";
import { chownEach, copyAttributes, shedDefaultAcls } from "./overwrite";
import {
  addRecordLines,
  dropRecordLines,
  EXIT_UNLESS_WANTED,
  isLatestFunction,
  NO_RECORD_CHANGE,
  recordText,
  sweepLines,
} from "./record-change";
import type { Item } from "./source";
import { FIND_STORE } from "./store";
import { isOneFile, transfer } from "./transfer";
import { abandoned, finalMode, guardOf, type Upload, type Work } from "./upload-plan";
import { COMMIT, DISCARD, SAVE_SETTINGS, ValidationError, validateLines } from "./validate";

// Moves staged files into the current directory. It prints a field S for each that stays, such as for a mount point.
const moveFunction = (stage: string) => `move() {
  cd ./${stage}
  mv -f "$@" .. || { note=stuck; for name do [ ! -e "$name" ] || printf 'S%s/%s\\0' "$here" "$name"; done; }
  cd "$here"
}`;

/**
 * Every directory that gets files gets a private staging directory inside it, which is sure to be on the same file
 * system. Only when all the bytes have arrived, with their owner and mode, are the files renamed into place.
 * Files that are written in place wait in the temporary directory instead.
 */
export async function uploadThroughShell(host: Host, job: Upload): Promise<void> {
  const { work, options, stage } = job;
  const checked = options.validate ? work.send.filter(({ kind }) => kind === "file") : [];
  const { lines, bytes } = programOf(job, checked);
  const changedBefore = job.mayHaveChanged;
  const answers = readAnswers(job);

  async function* input() {
    // The last chunk is held back until the reader has ended, and so has found the local file unchanged.
    let held: Buffer | undefined;
    for await (const chunk of bytes()) {
      if (held) yield held;
      held = chunk;
    }
    if (checked.length > 0) {
      if (held) yield held;
      if ((await answers.verdict) !== 0) {
        yield Buffer.from(`${DISCARD}\n`);
        return;
      }
      held = Buffer.from(`${COMMIT}\n`);
    }
    job.mayHaveChanged = true;
    if (held) yield held;
  }
  // With no bytes to wait for, the host may go ahead as soon as it has the program.
  if (checked.length === 0 && work.send.every(({ size }) => size === 0)) job.mayHaveChanged = true;
  try {
    const shared = checked.length > 0 ? undefined : "writes";
    const inputBytes = work.send.length === 0 || isOneFile(work.send) ? (work.send[0]?.size ?? 0) : undefined;
    await execute(host, { lines, sudo: options.sudo, shared, input, inputBytes, stdout: answers.push });
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    const { committing, status, checks, stuck } = answers.seen;
    job.mayHaveChanged = changedBefore || committing;
    const send = error.note === "stuck" ? work.send.filter(({ path }) => stuck.has(path)) : [];
    if (send.length > 0 && send.every((item) => work.old.get(item)?.isFile) && !/No space|quota/.test(error.stderr)) {
      const old = new Map([...work.old].map(([item, file]) => [item, { ...file, inPlace: true }]));
      const rest = { ...work, make: [], chown: [], chmod: [], send, old };
      const unchecked = { ...options, validate: undefined };
      return uploadThroughShell(host, { ...job, work: rest, options: unchecked, records: NO_RECORD_CHANGE });
    }
    const stderr = withoutStage(error.stderr, stage);
    const refused = status !== 0 && checked[checks - 1];
    if (refused) throw new ValidationError(refused.path, status, stderr);
    throw explainBackupFailure(new ExitError(error.status, stderr, error.note));
  }
}

/** The fields V and E come from `validate`, and B and C from backups. G, with the store's path, opens the commit. */
function readAnswers(job: Upload) {
  const seen = { checks: 0, status: 0, committing: false, stuck: new Set<string>() };
  const onBackupField = readBackups(job.options);
  let judge = (_: number) => {};
  const verdict = new Promise<number>((resolve) => {
    judge = resolve;
  });
  const { push } = readFields((field) => {
    if (field === "V") seen.checks++;
    else if (field.startsWith("G")) {
      seen.committing = true;
      job.isRecorded = field !== "G";
    } else if (field.startsWith("S")) seen.stuck.add(posix.normalize(field.slice(1)));
    else if (field.startsWith("E")) {
      seen.status = Number(field.slice(1));
      judge(seen.status);
    } else onBackupField(field);
  });
  return { seen, verdict, push };
}

function programOf(job: Upload, checked: Item[]) {
  const { work, options, stage, records } = job;
  const isInPlace = (item: Item) => work.old.get(item)?.inPlace === true;
  const [inPlace, renamed] = [work.send.filter(isInPlace), work.send.filter((item) => !isInPlace(item))];
  const temporary = work.worker?.temporaryDirectory ?? "/tmp";
  const elsewhere = new Map(inPlace.map((item, index) => [item, childPath(temporary, `${stage}-${index}`)]));
  const stageOf = (item: Item) => elsewhere.get(item) ?? childPath(posix.dirname(item.path), stage);
  const staged = (item: Item) => childPath(stageOf(item), posix.basename(item.path));
  const stages = [...new Set(work.send.map(stageOf))];
  const root = inPlace.length === 0 ? work.root : renamed.length === 0 ? temporary : "/";
  const attachment = () => Buffer.from(records.add ? recordText(records.add) : "");
  const { receive, bytes, attached } = transfer(work.send, {
    root,
    stage,
    staged,
    counted: checked.length > 0,
    attachment,
  });
  const directories = work.make.filter(({ kind }) => kind === "directory");
  const relocked = [...new Set([...work.locked, ...[...directories, ...work.chown, ...work.chmod].filter(isLocked)])];
  const guarded = (items: Item[], action: string) =>
    guardedLines(
      items.map((item) => guardOf(item, job)),
      action,
    );
  const lines = [
    ...(checked.length > 0 ? [SAVE_SETTINGS] : []),
    "export LC_ALL=C",
    ...[FIND_STORE, MARK_FUNCTIONS, BACKUP_FUNCTIONS, moveFunction(stage), inPlace.length > 0 ? REWRITE_FUNCTIONS : ""],
    ...quickHasherLines(work.send),
    ...isLatestFunction(records),
    EXIT_UNLESS_WANTED,
    "cleanup() {",
    "cd /",
    ...onEach("rm -rf", stages, " 2>/dev/null"),
    ...['if [ "$status" = 0 ]; then :', "elif is_latest; then :", ...releaseLines(abandoned(job))],
    // A later run may need even the empty directories that we made, so they are left for it to remove.
    ...["else :", ...work.make.map(({ path }) => `mark ${markOf(path)} 2>/dev/null`), "fi"],
    ...chmodEach(
      relocked
        .map((item) => ({ path: item.path, mode: finalMode(item, work) }))
        .sort((a, b) => b.path.length - a.path.length),
      " 2>/dev/null",
    ),
    "}",
    "set -e",
    ...onEach("chmod u+rwx", pathsOf(work.locked)),
    ...onEach("mkdir -p", pathsOf(work.make.filter(({ kind }) => kind === "parent"))),
    "umask 077",
    ...makeDirectories(directories, work, options),
    ...onEach("mkdir", stages),
    ...receive,
    ...shedDefaultAcls(renamed, work, staged),
    ...copyAttributes(renamed, work, staged),
    ...chownEach(renamed, staged, options, work.old),
    ...chmodEach(
      renamed
        .filter((item) => item.kind === "file" && !arrivesWithMode(item, work))
        .map((item) => ({ path: staged(item), mode: item.mode })),
    ),
    ...(options.validate && checked.length > 0 ? validateLines(options.validate, checked.map(staged)) : []),
    ...(job.precondition ?? []),
    EXIT_UNLESS_WANTED,
    ...addRecordLines(records, attached),
    `printf 'G%s\\0' "$store"`,
    ...sweepLines(records),
    ...dropRecordLines(records),
    // Access is removed first, or a file's new group could read it under the old mode.
    ...onEach("chmod go=", pathsOf(work.chown.filter(({ kind }) => kind === "file"))),
    ...chownEach(work.chown, ({ path }) => path, options),
    ...unlockedModes([...work.chown, ...work.chmod], work),
    ...inPlace.flatMap((item) => [...guarded([item], ":"), ...inPlaceLines(item, work, staged(item), options)]),
    ...guarded(renamed, "move"),
    '[ -z "$note" ]',
  ];
  return { lines, bytes };
}

function makeDirectories(directories: Item[], work: Work, access: Access): string[] {
  const umaskOf = (item: Item) => (work.madeByUmask.has(item) ? ~item.mode & 0o077 : 0o077);
  // Level by level, so that no directory comes into being as the parent of another, under that one's umask.
  const levels =
    work.madeByUmask.size > 0
      ? groupBy(directories, ({ path }) => path.split("/").length)
      : [[0, directories] as const];
  return [
    ...[...levels]
      .sort(([a], [b]) => a - b)
      .flatMap(([, level]) => [...groupBy(level, umaskOf)])
      .flatMap(([umask, group]) => onEach(`(umask 0${umask.toString(8)}; mkdir -p`, pathsOf(group), ")")),
    ...chownEach(directories, ({ path }) => path, access),
    ...unlockedModes(
      directories.filter((item) => !work.madeByUmask.has(item)),
      work,
    ),
  ];
}

/** Directories stay writable until the cleanup. */
const unlockedModes = (items: Item[], work: Work) =>
  chmodEach(
    items
      .filter(({ kind }) => kind !== "link")
      .map((item) => ({ path: item.path, mode: finalMode(item, work) | (isDirectory(item) ? 0o700 : 0) })),
  );

/** The staging directories are ours, and would only puzzle the reader of an error. */
const withoutStage = (stderr: string, stage: string) =>
  stderr
    .replace(
      new RegExp(`^mkdir: [^/]*(.*)/${stage}(-\\d+)?'?:`, "gm"),
      (_, directory) => `Cannot write in ${directory || "/"}:`,
    )
    .replace(new RegExp(`/${stage}(-\\d+)?(?![-\\d]*\\.old)`, "g"), "");

/** Whether neither the transfer nor the change of an ACL leaves a staged file with another mode. */
function arrivesWithMode(item: Item, work: Work): boolean {
  const { found, shedsDefaultAcl } = work.old.get(item) ?? {};
  const old = found?.details?.mode;
  const keepsIt = old === undefined || (old === item.mode && (old & 0o200) !== 0);
  return !isOneFile(work.send) && item.mode === packedMode(item) && keepsIt && !shedsDefaultAcl;
}
