import { posix } from "node:path";
import { type Entry, isDirectory, isLocked } from "./entry";
import { destinationOf, type Found, type Survey } from "./remote-state";
import type { Item } from "./source";
import { inheritMode, overwriteOf, type Policy, settleForeignMode } from "./takeover";
import type { Work } from "./upload-plan";

export interface Comparison extends Policy {
  /** Content of which no digest is kept, and whether it is the same as at the earlier sync. */
  secret?: { unchanged: boolean };
}

/** Works out what to do, and completes each item with what is to be remembered of it. */
export function compare(root: string, items: Item[], found: Survey, before: Map<string, Entry>, options: Comparison) {
  const { secret, modeIsSet } = options;
  const { worker } = found;
  const work: Work = { root, worker, make: [], send: [], old: new Map(), chown: [], chmod: [], locked: [] };
  const losses: string[] = [];
  const directories = new Map(items.filter(isDirectory).map((item) => [item.path, item]));

  for (const item of items) {
    const earlier = before.get(item.path);
    // A link of our own is replaced when the source has a file in its place.
    const there: Found = earlier?.kind === "link" && found(item).followed ? { kind: "link" } : found(item);
    const isNew = there.kind === "missing" && !there.followed;
    item.created = earlier && earlier.kind !== "parent" ? earlier.created : earlier?.created || isNew;
    if (item.kind === "parent") item.leadsTo = destinationOf(there);
    if (isLocked(item) && there.kind !== "missing") work.locked.push(item);

    const { details } = there;
    const replacesFile = item.kind === "file" && details && (there.kind === "file" || !earlier);
    const inherited = earlier ? earlier.inherited : replacesFile ? details.mode : undefined;
    if (item.kind === "file" && inherited !== undefined && !modeIsSet && !secret) {
      inheritMode(item, inherited);
      settleForeignMode(item, there, worker);
    }
    const sameBytes = secret ? secret.unchanged && earlier : there.digest && there.digest === item.digest;
    const modeIsNew = !earlier || earlier.mode !== item.mode || earlier.inherited !== undefined;
    const dropsAcl = replacesFile && details.hasAcl && modeIsSet && modeIsNew && !(secret && sameBytes);

    if (isDirectory(item) && there.kind === "missing") work.make.push(item);
    else if (item.kind === "parent") continue;
    else if (!isDirectory(item) && (there.kind !== item.kind || !sameBytes || dropsAcl)) {
      work.send.push(item);
      const lose = (problem: string) => losses.push(`${item.path} ${problem}.`);
      if (item.kind === "file" && there.kind === "link" && earlier?.kind !== "link") {
        lose("was a symbolic link, whose target keeps the old content");
      }
      if (!replacesFile && !there.followed) continue;
      const parent = directories.get(posix.dirname(item.path));
      const directory: Found = parent ? found(parent) : { kind: "directory" };
      const place = { found: there, directory, directoryIsOurs: parent?.kind === "directory", worker };
      work.old.set(item, overwriteOf(item, place, options, lose));
    } else if (there.wrongOwner) work.chown.push(item);
    else if (replacesFile ? details.mode !== item.mode : there.wrongMode) work.chmod.push(item);
  }
  return { work, losses };
}
