import { randomBytes } from "node:crypto";
import { posix } from "node:path";
import { archive, packedMode } from "./archive";
import { type Access, childPath, isDirectory, isLocked } from "./entry";
import { ExitError } from "./errors";
import { execute } from "./execute";
import type { Host } from "./host";
import { chmodEach, groupBy, onEach, quote } from "./shell";
import { type Item, readItem } from "./source";

export interface Work {
  /** The directory that holds everything to send, when that is more than one file. */
  root: string;
  /** Directories to create, from the top down. */
  make: Item[];
  /** Files and links to write. */
  send: Item[];
  /** What is in place already, but has the wrong owner or mode. */
  chown: Item[];
  chmod: Item[];
  /** Existing directories that we may not write to as they are. */
  locked: Item[];
}

/**
 * Every directory that gets files gets a private staging directory inside it, which is sure to be on the same file
 * system. Only when all the bytes have arrived, with their owner and mode, are the files renamed into place.
 * `onSent` is called at that point, before which a failure leaves no file behind.
 */
export async function upload(host: Host, work: Work, access: Access, onSent: () => void): Promise<void> {
  const stage = `.frostmoln-${randomBytes(6).toString("hex")}`;
  const stageOf = (path: string) => childPath(posix.dirname(path), stage);
  const staged = ({ path }: Item) => childPath(stageOf(path), posix.basename(path));
  const byStage = groupBy(work.send, ({ path }) => stageOf(path));
  const { receive, bytes } = transfer(work, staged, stage);
  const directories = work.make.filter(({ kind }) => kind === "directory");
  const lines = [
    "export LC_ALL=C",
    "cleanup() {",
    "cd /",
    ...onEach("rm -rf", byStage.keys(), " 2>/dev/null"),
    ...onEach('[ "$status" = 0 ] || rmdir', paths(work.make).reverse(), " 2>/dev/null"),
    ...chmodEach([...work.locked, ...directories.filter(isLocked)].reverse(), " 2>/dev/null"),
    "}",
    "set -e",
    ...onEach("chmod u+rwx", paths(work.locked)),
    ...onEach("mkdir -p", paths(work.make.filter(({ kind }) => kind === "parent"))),
    "umask 077",
    ...onEach("mkdir -p", paths(directories)),
    ...adjust(directories, work, access),
    ...onEach("mkdir", byStage.keys()),
    ...receive,
    ...chown(work.send, staged, access),
    ...chmodEach(
      work.send
        .filter((item) => item.kind === "file" && (isAlone(work) || item.mode !== packedMode(item)))
        .map((item) => ({ path: staged(item), mode: item.mode })),
    ),
    ...[...byStage].flatMap(([directory, items]) => [
      `cd ${quote(directory)}`,
      ...onEach(
        "mv -f",
        items.map(({ path }) => `./${posix.basename(path)}`),
        " ..",
      ),
    ]),
  ];
  async function* input() {
    yield* bytes;
    onSent();
  }
  try {
    await execute(host, { lines, sudo: access.sudo, input: input() });
  } catch (error) {
    throw error instanceof ExitError ? new ExitError(error.status, error.stderr.replaceAll(`/${stage}`, "")) : error;
  }
}

const paths = (items: Item[]) => items.map(({ path }) => path);
const isAlone = ({ send }: Work) => send.length === 1 && send[0]?.kind === "file";

/** The lines that put standard input into the staging directories and fail unless it is complete, and that input. */
function transfer(work: Work, staged: (item: Item) => string, stage: string) {
  const [first] = work.send;
  if (!first) return { receive: [], bytes: [] };
  const incomplete = "{ echo 'The transfer was cut short.' >&2; exit 1; }";
  if (isAlone(work)) {
    // cat is faster than tar, and is on more machines.
    const file = quote(staged(first));
    return {
      receive: [`cat > ${file}`, `[ $(wc -c < ${file}) -eq ${first.size} ] || ${incomplete}`],
      bytes: lagging(readItem(first)),
    };
  }
  // tar takes a stream that ends between two members for a complete one, so an empty last member marks the end.
  const last: Item = { path: posix.join(posix.dirname(first.path), stage), kind: "file", mode: 0o600, size: 0 };
  // BusyBox applies the umask even with -p. The staging directories are what keeps the files private.
  const prefix = work.root === "/" ? 0 : work.root.length;
  return {
    receive: [`cd ${quote(work.root)}`, "(umask 0; tar -xpof -)", `[ -f ${quote(staged(last))} ] || ${incomplete}`],
    bytes: archive([...work.send, last], (item) => `.${staged(item).slice(prefix)}`),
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

function chown(items: Item[], pathOf: (item: Item) => string, { owner = "", group }: Access): string[] {
  if (!owner && !group) return [];
  return onEach(`chown -h -- ${quote(group ? `${owner}:${group}` : owner)}`, items.map(pathOf));
}

/** Sets owners and modes in place. Access is removed first, or a file's new group could read it under the old mode. */
function adjust(made: Item[], work: Work, access: Access): string[] {
  const unlocked = [...made, ...work.chown, ...work.chmod]
    .filter(({ kind }) => kind !== "link")
    .map((item) => (isDirectory(item) ? { path: item.path, mode: item.mode | 0o700 } : item));
  return [
    ...onEach("chmod go=", paths(work.chown.filter(({ kind }) => kind === "file"))),
    ...chown([...made, ...work.chown], ({ path }) => path, access),
    ...chmodEach(unlocked),
  ];
}
