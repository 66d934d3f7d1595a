import { posix } from "node:path";
import { execute } from "../commands/execute";
import { chmodEach, groupBy, onEach, quote } from "../commands/quoting";
import { ExitError } from "../errors";
import type { Host } from "../host";
import { archive, packedMode } from "./archive";
import { type Access, childPath, isDirectory, isLocked } from "./entry";
import { chownEach, copyAttributes, writeInPlace } from "./overwrite";
import { shellOrSftp } from "./sftp";
import { type Item, readItem } from "./source";
import { newStageName, type Work } from "./upload-plan";
import { uploadThroughSftp } from "./upload-sftp";
import { SAVE_SETTINGS, ValidationError, validateLine } from "./validate";

export interface UploadOptions extends Access {
  /** A command that must accept each staged file, whose path it has as `%s`. */
  validate?: string;
}

/** `onSent` is called when all the bytes have left, before which a failure leaves no file behind. */
export function upload(host: Host, work: Work, options: UploadOptions, onSent: () => void): Promise<void> {
  return shellOrSftp(
    host,
    options,
    () => uploadThroughShell(host, work, options, onSent),
    (sftp) => uploadThroughSftp(sftp, work, options, onSent),
  );
}

// Moves files up from the current staging directory, and prints those that stay, such as one that is a mount point.
const MOVE = String.raw`move() {
  from=$1; shift
  mv -f "$@" .. || { note=stuck; for name do [ ! -e "$name" ] || printf '%s/%s\0' "$from" "$name"; done; }
}`;

/**
 * Every directory that gets files gets a private staging directory inside it, which is sure to be on the same file
 * system. Only when all the bytes have arrived, with their owner and mode, are the files renamed into place.
 * Files that are written in place wait in the temporary directory instead.
 */
async function uploadThroughShell(host: Host, work: Work, options: UploadOptions, onSent: () => void): Promise<void> {
  const stage = newStageName();
  const isInPlace = (item: Item) => work.old.get(item)?.inPlace === true;
  const [inPlace, renamed] = [work.send.filter(isInPlace), work.send.filter((item) => !isInPlace(item))];
  const temporary = work.worker?.temporaryDirectory ?? "/tmp";
  const elsewhere = new Map(inPlace.map((item, index) => [item, childPath(temporary, `${stage}-${index}`)]));
  const stageOf = (item: Item) => elsewhere.get(item) ?? childPath(posix.dirname(item.path), stage);
  const staged = (item: Item) => childPath(stageOf(item), posix.basename(item.path));
  const byStage = groupBy(renamed, stageOf);
  const stages = [...byStage.keys(), ...elsewhere.values()];
  const root = inPlace.length === 0 ? work.root : renamed.length === 0 ? temporary : "/";
  const { receive, bytes } = transfer(work, root, staged, stage);
  const directories = work.make.filter(({ kind }) => kind === "directory");
  const { validate } = options;
  const lines = [
    ...(validate ? [SAVE_SETTINGS] : []),
    "export LC_ALL=C",
    MOVE,
    "cleanup() {",
    "cd /",
    ...onEach("rm -rf", stages, " 2>/dev/null"),
    ...onEach('[ "$status" = 0 ] || rmdir', paths(work.make).reverse(), " 2>/dev/null"),
    ...chmodEach([...work.locked, ...directories.filter(isLocked)].reverse(), " 2>/dev/null"),
    "}",
    "set -e",
    ...onEach("chmod u+rwx", paths(work.locked)),
    ...onEach("mkdir -p", paths(work.make.filter(({ kind }) => kind === "parent"))),
    "umask 077",
    ...onEach("mkdir -p", paths(directories)),
    ...adjust(directories, work, options),
    ...onEach("mkdir", stages),
    ...receive,
    ...copyAttributes(renamed, work, staged),
    ...chownEach(renamed, staged, options, work.old),
    ...chmodEach(
      renamed
        .filter((item) => item.kind === "file" && !arrivesWithMode(item, work))
        .map((item) => ({ path: staged(item), mode: item.mode })),
    ),
    ...work.send.flatMap((item, index) =>
      validate && item.kind === "file" ? validateLine(validate, staged(item), index) : [],
    ),
    ...inPlace.flatMap((item) => writeInPlace(item, work, staged, options)),
    ...[...byStage].flatMap(([directory, items]) => [
      `cd ${quote(directory)}`,
      ...onEach(
        `move ${quote(directory)}`,
        items.map(({ path }) => `./${posix.basename(path)}`),
      ),
    ]),
    '[ -z "$note" ]',
  ];
  async function* input() {
    yield* bytes();
    onSent();
  }
  const printed: Buffer[] = [];
  try {
    await execute(host, { lines, sudo: options.sudo, input, stdout: (chunk) => printed.push(chunk) });
  } catch (error) {
    if (!(error instanceof ExitError)) throw error;
    const left = new Set(String(Buffer.concat(printed)).split("\0").map(posix.normalize));
    const stuck = error.note === "stuck" ? renamed.filter((item) => left.has(staged(item))) : [];
    if (stuck.length > 0 && stuck.every((item) => work.old.get(item)?.isFile)) {
      const old = new Map([...work.old].map(([item, file]) => [item, { ...file, inPlace: true }]));
      const rest = { ...work, make: [], chown: [], chmod: [], send: stuck, old };
      return uploadThroughShell(host, rest, { ...options, validate: undefined }, onSent);
    }
    const plain = new ExitError(error.status, withoutStage(error.stderr, stage));
    const refused = error.note.startsWith("validate-") && work.send[Number(error.note.slice("validate-".length))];
    throw refused ? new ValidationError(refused.path, plain) : plain;
  }
}

/** The staging directories are ours, and would only puzzle the reader of an error. */
const withoutStage = (stderr: string, stage: string) =>
  stderr
    .replace(
      new RegExp(`^mkdir: [^/]*(.*)/${stage}(-\\d+)?'?:`, "gm"),
      (_, directory) => `Cannot write in ${directory || "/"}:`,
    )
    .replace(new RegExp(`/${stage}(-\\d+)?`, "g"), "");

const paths = (items: Item[]) => items.map(({ path }) => path);
const isAlone = ({ send }: Work) => send.length === 1 && send[0]?.kind === "file";

/** Whether neither the transfer nor the copying of an old file's attributes leaves a staged file with another mode. */
function arrivesWithMode(item: Item, work: Work): boolean {
  const old = work.old.get(item)?.found.details?.mode;
  const keepsIt = old === undefined || (old === item.mode && (old & 0o200) !== 0);
  return !isAlone(work) && item.mode === packedMode(item) && keepsIt;
}

/** The lines that put standard input into the staging directories and fail unless it is complete, and that input. */
function transfer(work: Work, root: string, staged: (item: Item) => string, stage: string) {
  const [first] = work.send;
  if (!first) return { receive: [], bytes: () => [] };
  const incomplete = "{ echo 'The transfer was cut short.' >&2; exit 1; }";
  if (isAlone(work)) {
    // cat is faster than tar, and is on more machines.
    const file = quote(staged(first));
    return {
      receive: [`cat > ${file}`, `[ $(wc -c < ${file}) -eq ${first.size} ] || ${incomplete}`],
      bytes: () => lagging(readItem(first)),
    };
  }
  // tar takes a stream that ends between two members for a complete one, so an empty last member marks the end.
  const last: Item = { path: posix.join(posix.dirname(staged(first)), stage), kind: "file", mode: 0o600, size: 0 };
  // BusyBox applies the umask even with -p. The staging directories are what keeps the files private.
  const prefix = root === "/" ? 0 : root.length;
  return {
    receive: [`cd ${quote(root)}`, "(umask 0; tar -xpof -)", `[ -f ${quote(last.path)} ] || ${incomplete}`],
    bytes: () =>
      archive([...work.send, last], (item) => `.${(item === last ? last.path : staged(item)).slice(prefix)}`),
  };
}

/** Holds back the last chunk until the reader has ended, and so has found the file unchanged. */
function* lagging(chunks: Iterable<Buffer>): Generator<Buffer> {
  let held: Buffer | undefined;
  for (const chunk of chunks) {
    if (held) yield held;
    held = chunk;
  }
  if (held) yield held;
}

/** Sets owners and modes in place. Access is removed first, or a file's new group could read it under the old mode. */
function adjust(made: Item[], work: Work, access: Access): string[] {
  const unlocked = [...made, ...work.chown, ...work.chmod]
    .filter(({ kind }) => kind !== "link")
    .map((item) => (isDirectory(item) ? { path: item.path, mode: item.mode | 0o700 } : item));
  return [
    ...onEach("chmod go=", paths(work.chown.filter(({ kind }) => kind === "file"))),
    ...chownEach([...made, ...work.chown], ({ path }) => path, access),
    ...chmodEach(unlocked),
  ];
}
