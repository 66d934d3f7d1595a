import type { Host } from "../host";
import { type Comparison, compare } from "./compare";
import { type Placed, place } from "./destination";
import { type Entry, isDirectory } from "./entry";
import { inspect } from "./inspect";
import { leadsElsewhere } from "./remote-state";
import { under } from "./remove";
import { hashItems, type Source } from "./source";
import { clearTheWay } from "./type-conflicts";
import { type UploadOptions, upload } from "./upload";
import { ValidationError } from "./validate";

export interface SyncOptions extends Comparison, UploadOptions {
  source: Source;
  destination: string;
  /** What an earlier sync returned. */
  previous: readonly Entry[];
  /** Awaited when the paths are known, before the machine is looked at. */
  onPlaced?(placed: Placed): Promise<void>;
  /** Called when a sync fails half way, with the new entries that may be on the machine. */
  onPartial?(entries: Entry[]): void;
}

export interface Synced extends Placed {
  /** Whether anything on the machine was changed. */
  wrote: boolean;
  /** A sentence for each link, owner or group that a file lost. */
  losses: string[];
  /** The entries of `previous` that the source no longer has. They are still on the machine. */
  obsolete: Entry[];
  /** Files that we once created, at paths that now lead elsewhere. */
  stranded: string[];
}

/** Makes the machine hold the source, and sends only what differs. */
export async function sync(host: Host, options: SyncOptions): Promise<Synced> {
  const { source, previous, secret, sudo } = options;
  const before = new Map(previous.map((entry) => [entry.path, entry]));
  const placed = await place(host, source, options.destination);
  const { root, items } = placed;
  await options.onPlaced?.(placed);
  const [top] = source.items;
  // A directory that only receives the source's contents keeps its mode and owner, unless we make it.
  const receiver = top.kind === "directory" && source.name === "" && !before.get(root)?.created;
  if (receiver) top.kind = "parent";

  const look = () => inspect(host, items, { ...options, detailed: true }, () => !secret);
  let found = await look();
  // What we knew of the files behind such a parent is not true of those that are there now.
  const displaced = previous.filter(under(previous.filter((entry) => leadsElsewhere(entry, found(entry)))));
  for (const { path } of displaced) before.delete(path);
  found = await clearTheWay(host, items, found, before, { sudo, look });
  if (receiver && found(top).kind === "missing") top.kind = "directory";

  await hashItems(
    items.filter((item) => found(item).kind === "file" && found(item).digest),
    host.options.signal,
  );
  const { work, losses } = compare(root, items, found, before, options);
  const wrote = [work.make, work.send, work.chown, work.chmod].some((list) => list.length > 0);
  let sent = false;
  try {
    if (wrote) {
      await upload(host, work, options, () => {
        sent = true;
      });
    }
  } catch (error) {
    if (secret) top.digest = undefined;
    const fresh = items.filter((item) => item.created && !before.has(item.path));
    if (sent && !(error instanceof ValidationError)) options.onPartial?.(await survivors(host, fresh, sudo));
    throw error;
  }
  if (secret) top.digest = undefined;
  for (const { path } of items) before.delete(path);
  const stranded = displaced.filter((entry) => entry.created && !isDirectory(entry)).map(({ path }) => path);
  return { ...placed, wrote, losses, stranded, obsolete: [...before.values()] };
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
