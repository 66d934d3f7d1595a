import { posix } from "node:path";
import { existingParent } from "./default-acl";
import { type Entry, isDirectory, isLocked, shortDigest, UNKNOWN_DIGEST } from "./entry";
import { isUnrecordedSecret, type Ownership } from "./ownership";
import { destinationOf, type RemoteFile, type RemoteState } from "./remote-state";
import type { Item } from "./source";
import { inheritMode, limitMode, overwriteOf, type Policy, settleForeignMode } from "./takeover";
import { noWork, type Work } from "./upload-plan";

export interface Comparison extends Policy {
  /** Content of which state keeps no digest, and whether it is the same as at the earlier sync. */
  secret?: { unchanged: boolean };
}

const SETGID = 0o2000;

/** Works out what to do, and completes each item with what is to be remembered of it. */
export function compare(root: string, items: Item[], found: RemoteState, ownership: Ownership, options: Comparison) {
  const { secret, modeIsSet } = options;
  const { worker } = found;
  const work = noWork(items.at(-1)?.path === root ? posix.dirname(root) : root, worker);
  const losses: string[] = [];
  const directories = new Map(items.filter(isDirectory).map((item) => [item.path, item]));

  for (const item of items) {
    const earlier = ownership.entries.get(item.path);
    // A link of our own is replaced when the source has a file in its place.
    const there: RemoteFile = earlier?.kind === "link" && found(item).followed ? { kind: "link" } : found(item);
    item.created = earlier?.created === true || (there.kind === "missing" && !there.followed);
    if (isDirectory(item)) {
      compareDirectory(item, found, ownership, work, options);
      continue;
    }

    item.created ||= ownership.heldByOther(item)?.created === true;
    const { details, digest } = there;
    const isOurs =
      digest && (isUnrecordedSecret(earlier) || ownership.digestsOf(item.path).includes(shortDigest(digest)));
    const sameBytes = secret
      ? secret.unchanged && earlier && !isEdited(earlier, there)
      : digest && digest === item.digest;
    // A write-only value may differ from run to run. The record must describe the one that stays on the host.
    if (secret && sameBytes && isOurs && there.kind === "file") item.digest = digest;
    if (isOurs && digest !== item.digest) item.formerDigest = digest;
    if (!digest && earlier?.kind === "file" && !(earlier.mode & 0o400)) work.unreadable.add(item);

    const replacesFile = item.kind === "file" && details && (there.kind === "file" || !earlier);
    const inherited = earlier ? earlier.inherited : replacesFile ? details.mode : undefined;
    if (item.kind === "file" && inherited !== undefined && !modeIsSet && !secret) {
      inheritMode(item, inherited);
      settleForeignMode(item, there, worker);
    }
    // A secret has a mode of its own, but plain content that follows it is bound by the old file's again.
    if (secret && !modeIsSet) item.inherited = inherited;
    const modeIsNew = !earlier || earlier.mode !== item.mode || earlier.inherited !== undefined;
    const dropsAcl = replacesFile && details.hasAcl && modeIsSet && modeIsNew && !(secret && sameBytes);

    if (there.kind !== item.kind || !sameBytes || dropsAcl) {
      work.send.push(item);
      const lose = (problem: string) => losses.push(`${item.path} ${problem}.`);
      if (item.kind === "file" && there.kind === "link" && earlier?.kind !== "link") {
        lose("was a symbolic link, whose target keeps the old content");
      }
      if (!replacesFile && !there.followed) continue;
      const parent = directories.get(posix.dirname(item.path));
      const directory: RemoteFile = parent ? found(parent) : { kind: "directory" };
      const directoryIsOurs = parent?.kind === "directory";
      work.old.set(item, overwriteOf(item, { found: there, directory, directoryIsOurs, worker }, options, lose));
    } else if (there.wrongOwner) work.chown.push(item);
    else if (replacesFile && details.mode !== item.mode) work.chmod.push(item);
  }
  return { work, losses };
}

/** Whether a secret differs from what the record on the host says of it. */
const isEdited = ({ digest: recorded = UNKNOWN_DIGEST }: Entry, { digest }: RemoteFile) =>
  recorded !== UNKNOWN_DIGEST && digest !== undefined && !digest.startsWith(recorded);

function compareDirectory(
  item: Item,
  found: RemoteState,
  ownership: Ownership,
  work: Work,
  { directoryMode }: Comparison,
): void {
  const earlier = ownership.entries.get(item.path);
  const there = found(item);
  const { details } = there;
  if (item.kind === "parent") {
    item.leadsTo = destinationOf(there);
    if (there.kind === "missing") work.make.push(item);
    return;
  }
  const isSet = directoryMode === "set";
  if (earlier?.inherited !== undefined && !isSet) limitMode(item, earlier.inherited);
  if (!details) {
    work.make.push(item);
    const above = found({ path: existingParent(item.path, found) }).details;
    if (!above || !(above.mode & SETGID)) return;
    work.setgid.add(item);
    if (!above.hasAcl && (item.mode & 0o5000) === 0) work.madeByUmask.add(item);
    return;
  }
  const isGoverned = ownership.isGovernedByOther(item);
  if (!item.created && ownership.isSiblingsParent(item.path)) {
    // It might as well have been made by us, had Terraform taken the two resources in the other order.
    item.created = true;
    if (!directoryMode) limitMode(item, details.mode & 0o777);
  }
  if (!isSet && (!item.created || directoryMode === "any" || isGoverned)) {
    item.sourceMode ??= item.mode;
    item.mode = details.mode;
  }
  // A setgid bit may come from the parent, so it stays, unless it was in the mode that the user had set before.
  const setgid = isSet && earlier && earlier.mode & SETGID ? 0 : details.mode & SETGID;
  if (setgid) work.setgid.add(item);
  if (isLocked({ ...item, mode: details.mode }) && work.worker?.uid !== 0) work.locked.push(item);
  if (there.wrongOwner && !isGoverned) work.chown.push(item);
  else if (details.mode !== (item.mode | setgid)) work.chmod.push(item);
}
