// Making room where the host has something of another kind than the source.

import type { Host } from "../host";
import type { BackupOptions } from "./backup";
import { type Entry, isDirectory, under } from "./entry";
import { erase } from "./erase";
import { isUnrecordedSecret, type Ownership } from "./ownership";
import { storeHint } from "./records";
import type { RemoteFile, RemoteState } from "./remote-state";
import { remove } from "./remove";
import type { Item } from "./source";

/**
 * Removes what we once put where something of another kind now belongs, and refuses to touch anything else.
 * Gives the host as it is afterwards.
 */
export async function resolveTypeConflicts(
  host: Host,
  items: Item[],
  found: RemoteState,
  { entries: before, heldByOther, digestsOf }: Ownership,
  {
    look,
    removesNothing,
    ...options
  }: BackupOptions & { sudo: boolean; removesNothing: boolean; look(): Promise<RemoteState> },
): Promise<RemoteState> {
  const blockedIn = (state: RemoteState) => items.filter((item) => !fits(item, state(item), before.get(item.path)));
  const blocked = blockedIn(found);
  if (blocked.length === 0) return found;
  for (const item of blocked) {
    const isOurs = before.get(item.path)?.created && found(item).kind !== "other";
    if (removesNothing || !isOurs) throw new Error(obstacle(item, found(item)));
  }
  const isInTheWay = under(blocked);
  await remove(host, [...before.values()], { ...options, only: (entry) => isInTheWay(entry) && !heldByOther(entry) });
  // Someone may have put something of a third kind in the place of what we made.
  await erase(host, options, {
    files: blocked
      .filter((item) => found(item).kind !== "directory")
      .map(({ path }) => ({ path, ours: isUnrecordedSecret(before.get(path)) ? undefined : digestsOf(path) })),
    directories: blocked.filter((item) => found(item).kind === "directory").map((item) => ({ ...item, created: true })),
    near: storeHint(items),
  });
  const after = await look();
  const [stuck] = blockedIn(after);
  if (stuck)
    throw new Error(`${stuck.path} is a directory that holds files of others, where a file belongs. Move them.`);
  return after;
}

function fits(item: Item, { kind, linksToDirectory }: RemoteFile, earlier: Entry | undefined): boolean {
  if (kind === "missing") return true;
  if (item.kind === "directory") return kind === "directory";
  if (item.kind === "parent") {
    return kind === "directory" || (linksToDirectory === true && !(earlier?.kind === "link" && earlier.created));
  }
  // A link to a directory, such as /lib, is far more likely a mistaken destination than something to replace.
  return kind === "file" || (kind === "link" && (!linksToDirectory || item.kind === "link" || earlier !== undefined));
}

function obstacle(item: Item, { kind }: RemoteFile): string {
  if (kind === "other") return `${item.path} is a device, a socket or a pipe. Choose another destination.`;
  if (isDirectory(item)) {
    const what = kind === "link" ? "a symbolic link" : "a file";
    return `${item.path} is ${what}, where a directory belongs. Remove it, or choose another destination.`;
  }
  if (item.kind === "link")
    return `${item.path} is a directory, where a link belongs. Move it, or choose another destination.`;
  return `${item.path} is a directory. To copy a file into it, add the file's name or a "/" to the destination.`;
}
