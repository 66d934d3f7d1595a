// Local reads are synchronous, with a turn of the event loop now and then: for small files that is many times faster.
import { createHash } from "node:crypto";
import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats, statSync } from "node:fs";
import { basename } from "node:path";
import { setImmediate as turn } from "node:timers/promises";
import { localPath } from "../local-path";
import { childPath, type Entry, sha256 } from "./entry";
import type { Exclusion } from "./exclude";

export const MAX_ENTRIES = 200_000;
const CHUNK_BYTES = 256 * 1024;

/** An entry together with its content. Until it is placed, its path is relative to the destination. */
export interface Item extends Entry {
  size: number;
  /** Its own mode, where `mode` has been narrowed for the host. */
  sourceMode?: number;
  /** A local file's path and the time of its last change. */
  from?: string;
  changedAt?: number;
  /** The bytes themselves, if they come from no file or have been loaded from it. */
  bytes?: Buffer;
  /** Where a link points. */
  target?: string;
}

export interface Source {
  /** What it is called inside a destination directory: "" for a directory's contents, nothing for bare bytes. */
  name: string | undefined;
  /** Directories come before their contents. The first item is the source itself, with the path "". */
  items: [Item, ...Item[]];
}

export const bytesSource = (bytes: Buffer, mode: number): Source => ({
  name: undefined,
  items: [{ path: "", kind: "file", mode, size: bytes.length, bytes }],
});

/** One directory with nothing in it, which lands at the destination itself. */
export const directorySource = (mode: number): Source => ({
  name: ".",
  items: [{ path: "", kind: "directory", mode, size: 0 }],
});

const linkItem = (path: string, target: string): Item => ({
  path,
  kind: "link",
  mode: 0o777,
  size: 0,
  target,
  digest: sha256(target),
});

export const linkSource = (target: string): Source => ({ name: undefined, items: [linkItem("", target)] });

/** Whether a source stands for a directory's contents, as `site/` and `.` do. */
export const namesContents = (source: string, platform = process.platform): boolean =>
  (platform === "win32" ? /(^|[/\\])\.{0,2}$/ : /(^|\/)\.{0,2}$/).test(source);

/** Lists a local file or tree. A link is followed only if it is the source itself. */
export async function scanSource(source: string, signal: AbortSignal, isExcluded?: Exclusion): Promise<Source> {
  const describe = (path: string, from: string, stats: Stats): Item => {
    const own = stats.mode & 0o7777;
    if (stats.isFile()) return { path, kind: "file", mode: own, size: stats.size, from, changedAt: stats.mtimeMs };
    if (stats.isDirectory()) return { path, kind: "directory", mode: own, size: 0, from };
    if (!stats.isSymbolicLink()) throw new Error(`${from} is not a file, a directory or a symbolic link.`);
    return linkItem(path, readlinkSync(from));
  };
  const root = localPath(source);
  const items: Source["items"] = [describe("", root, statSync(root))];
  for (const { kind, path, from } of items) {
    if (kind !== "directory" || !from) continue;
    for (const name of readdirSync(from).sort()) {
      const [child, relative] = [childPath(from, name), path ? childPath(path, name) : name];
      const stats = lstatSync(child, { throwIfNoEntry: !name.includes("\uFFFD") });
      if (isExcluded?.(relative, stats?.isDirectory() === true)) continue;
      if (!stats) throw new Error(`The name of ${child} is not valid UTF-8.`);
      if (items.push(describe(relative, child, stats)) > MAX_ENTRIES) {
        throw new Error(`${source} holds more than ${MAX_ENTRIES} entries. Send an archive of it instead.`);
      }
      if (items.length % 1_000 === 0) await turn(undefined, { signal });
    }
  }
  return { name: namesContents(source) ? "" : basename(root), items };
}

/** Yields a file's bytes, and sets its digest once they are all read. With `reused`, each chunk overwrites the last. */
export function* readItem(item: Item, reused?: Buffer): Generator<Buffer> {
  if (item.bytes && item.digest) return yield* slices(item.bytes);
  const hash = createHash("sha256");
  for (const chunk of item.from ? readLocal(item.from, item, reused) : slices(item.bytes ?? Buffer.alloc(0))) {
    hash.update(chunk);
    yield chunk;
  }
  item.digest = hash.digest("hex");
}

function* slices(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
}

function* readLocal(path: string, { size, changedAt }: Item, reused?: Buffer): Generator<Buffer> {
  const changed = () => new Error(`${path} changed while it was being read. Try again when nothing writes to it.`);
  const file = openSync(path, "r");
  try {
    for (let left = size; left > 0; ) {
      const buffer = reused ?? Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
      const length = readSync(file, buffer, 0, Math.min(left, buffer.length), null);
      if (length === 0) throw changed();
      left -= length;
      yield buffer.subarray(0, length);
    }
    const now = statSync(path);
    if (now.size !== size || now.mtimeMs !== changedAt) throw changed();
  } finally {
    closeSync(file);
  }
}

/** Gives each file that lacks one its digest. */
export async function hashItems(items: Iterable<Item>, signal: AbortSignal): Promise<void> {
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  let reads = 0;
  for (const item of items) {
    if (item.kind !== "file" || item.digest) continue;
    for (const _ of readItem(item, buffer)) if (++reads % 64 === 0) await turn(undefined, { signal });
  }
}

/** Like `hashItems`, and keeps the bytes that it reads, so that sending them does not read and hash them again. */
export async function loadItems(items: Iterable<Item>, signal: AbortSignal): Promise<void> {
  let reads = 0;
  for (const item of items) {
    if (item.kind !== "file" || item.digest) continue;
    const chunks = [...readItem(item)];
    item.bytes ??= chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
    if (++reads % 64 === 0) await turn(undefined, { signal });
  }
}
