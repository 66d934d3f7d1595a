import { type Placed, place } from "./destination";
import { type Access, ancestors, type Entry, isDirectory, isLocked } from "./entry";
import { execute } from "./execute";
import type { Host } from "./host";
import { type Found, inspect } from "./inspect";
import { remove } from "./remove";
import { onEach } from "./shell";
import { hashItems, type Item, type Source } from "./source";
import { upload, type Work } from "./upload";

export interface SyncOptions extends Access {
  source: Source;
  destination: string;
  /** What an earlier sync returned. */
  previous: readonly Entry[];
  /** Content of which no digest is kept, and whether it is the same as at the earlier sync. */
  secret?: { unchanged: boolean };
  /** Awaited when the paths are known, before the machine is looked at. */
  onPlaced?(placed: Placed): Promise<void>;
  /** Called when a sync fails half way, with the entries that may be on the machine. */
  onPartial?(entries: Entry[]): void;
}

/** Makes the machine hold the source, and sends only what differs. Entries of `previous` that are gone are left. */
export async function sync(host: Host, options: SyncOptions): Promise<Placed> {
  const { source, previous, secret } = options;
  const before = new Map(previous.map((entry) => [entry.path, entry]));
  const placed = await place(host, source, options.destination);
  const { root, items } = placed;
  await options.onPlaced?.(placed);
  const [top] = source.items;
  // A directory that only receives the source's contents keeps its mode and owner, unless we make it.
  const receiver = top.kind === "directory" && source.name === "" && !before.get(root)?.created;
  if (receiver) top.kind = "parent";

  const look = () => inspect(host, items, options, () => !secret);
  let found = await look();
  if (await clearTheWay(host, items, found, before, options)) found = await look();
  if (receiver && found(top).kind === "missing") top.kind = "directory";

  await hashItems(
    items.filter((item) => found(item).kind === "file" && found(item).digest),
    host.options.signal,
  );
  const current = (item: Item, { kind, digest }: Found) =>
    kind === item.kind && (secret ? secret.unchanged && before.has(item.path) : digest && digest === item.digest);
  const work: Work = { root, make: [], send: [], chown: [], chmod: [], locked: [] };
  for (const item of items) {
    const there = found(item);
    const earlier = before.get(item.path);
    item.created =
      earlier && earlier.kind !== "parent" ? earlier.created : earlier?.created || there.kind === "missing";
    if (isLocked(item) && there.kind !== "missing") work.locked.push(item);
    if (isDirectory(item) && there.kind === "missing") work.make.push(item);
    else if (item.kind === "parent") continue;
    else if (!isDirectory(item) && !current(item, there)) work.send.push(item);
    else if (there.wrongOwner) work.chown.push(item);
    else if (there.wrongMode) work.chmod.push(item);
  }
  if ([work.make, work.send, work.chown, work.chmod].every((list) => list.length === 0)) return placed;

  let sent = false;
  try {
    await upload(host, work, options, () => {
      sent = true;
      if (secret) top.digest = undefined;
    });
  } catch (error) {
    const fresh = items.filter((item) => item.created && !before.has(item.path));
    const left = sent ? await survivors(host, fresh, options.sudo) : [];
    if (left.length > 0) options.onPartial?.(left);
    throw error;
  }
  return placed;
}

/** Removes what we once put where something of another kind now belongs, and refuses to touch anything else. */
async function clearTheWay(
  host: Host,
  items: Item[],
  found: (entry: Entry) => Found,
  before: Map<string, Entry>,
  { previous, sudo }: SyncOptions,
): Promise<boolean> {
  const blocked = items.filter((item) => !fits(item, found(item), before.get(item.path)));
  if (blocked.length === 0) return false;
  for (const item of blocked) {
    if (!before.get(item.path)?.created || found(item).kind === "other") throw new Error(obstacle(item, found(item)));
  }
  const paths = new Set(blocked.map(({ path }) => path));
  await remove(host, previous, sudo, ({ path }) => [...ancestors(path), path].some((above) => paths.has(above)));
  const where = (directory: boolean) =>
    blocked.filter((item) => (found(item).kind === "directory") === directory).map(({ path }) => path);
  const lines = [
    "export LC_ALL=C",
    "set -e",
    'empty() { for path do [ ! -d "$path" ] || rmdir "$path"; done; }',
    ...onEach("rm -f", where(false)),
    ...onEach("empty", where(true)),
  ];
  await execute(host, { lines, sudo });
  return true;
}

function fits(item: Item, { kind, linksToDirectory }: Found, earlier: Entry | undefined): boolean {
  if (kind === "missing") return true;
  if (item.kind === "directory") return kind === "directory";
  if (item.kind === "parent") {
    return kind === "directory" || (linksToDirectory === true && !(earlier?.kind === "link" && earlier.created));
  }
  // A link to a directory, such as /lib, is far more likely a mistaken destination than something to replace.
  return kind === "file" || (kind === "link" && (!linksToDirectory || item.kind === "link" || earlier !== undefined));
}

function obstacle(item: Item, { kind }: Found): string {
  if (kind === "other") return `${item.path} is a device, a socket or a pipe. Choose another destination.`;
  if (isDirectory(item)) {
    const what = kind === "link" ? "a symbolic link" : "a file";
    return `${item.path} is ${what}, where a directory belongs. Remove it, or choose another destination.`;
  }
  return `${item.path} is a directory. To copy a file into it, add the file's name or a "/" to the destination.`;
}

/** The entries that exist, or all of them if the machine cannot say. */
async function survivors(host: Host, entries: Entry[], sudo: boolean): Promise<Entry[]> {
  if (entries.length === 0 || !host.connection.alive) return entries;
  try {
    const found = await inspect(host, entries, { sudo }, () => false);
    return entries.filter((entry) => found(entry).kind !== "missing");
  } catch {
    return entries;
  }
}
