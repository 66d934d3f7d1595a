// What a new file keeps of the one that it is written over.
import type { Access } from "./entry";
import type { Details, RemoteFile, Worker } from "./remote-state";
import type { Item } from "./source";
import type { OldFile } from "./upload-plan";

export interface Policy extends Access {
  /** The user chose the mode, so the old one and its ACL do not count. */
  modeIsSet?: boolean;
  /** Nothing of the old file counts. */
  secret?: unknown;
}

/** Gives an item a mode that lets in nobody whom the old mode kept out. */
export function inheritMode(item: Item, old: number): void {
  item.inherited = old;
  item.sourceMode ??= item.mode;
  const access = item.sourceMode & old & 0o666;
  const runs = item.sourceMode & ((access & 0o444) >> 2);
  // Bare content has no mode of its own.
  item.mode = item.from === undefined ? old & 0o777 : (item.sourceMode & 0o7000) | access | runs;
}

/** Takes from an item what a limit does not allow, now and at each later write. */
export function limitMode(item: Item, limit: number): void {
  if (item.kind === "file") {
    inheritMode(item, item.from === undefined ? item.mode & limit : limit);
    return;
  }
  item.inherited = limit;
  item.sourceMode ??= item.mode;
  item.mode &= limit | 0o7000;
}

/** Only its owner can change a file's mode, so another's file keeps write bits that the source lacks. */
export function settleForeignMode(item: Item, { details }: RemoteFile, worker: Worker | undefined): void {
  if (!details || details.mode !== item.inherited || owns(worker, details)) return;
  if (((item.mode ^ details.mode) & 0o7555) === 0) item.mode = details.mode;
}

const owns = (worker: Worker | undefined, { uid }: Details) => !worker || worker.uid === 0 || worker.uid === uid;

export interface Place {
  found: RemoteFile;
  directory: RemoteFile;
  /** A directory of the source is made writable before it is filled. */
  directoryIsOurs: boolean;
  worker: Worker | undefined;
}

/** Decides how a file is written over. It may narrow the item's mode. */
export function overwriteOf(item: Item, place: Place, policy: Policy, warn: (problem: string) => void): OldFile {
  const { found, directory, worker } = place;
  const { details } = found;
  const inherits = !policy.secret;
  const old: OldFile = {
    found,
    isFile: found.kind !== "link",
    inPlace: found.followed === true,
    keepsAcl: inherits && !policy.modeIsSet,
    keepsAttributes: inherits,
    shedsDefaultAcl: directory.details?.hasAcl === true && details?.hasAcl === false,
  };
  if (!details || old.inPlace) return old;

  const isOwner = owns(worker, details);
  const setgid = directory.details && directory.details.mode & 0o2000 ? [directory.details.gid] : [];
  const inGroup = !worker || worker.uid === 0 || [...worker.gids, ...setgid].includes(details.gid);
  const losesOwner = inherits && !policy.owner && !isOwner;
  const losesGroup = inherits && !policy.group && !inGroup;
  const unlockable = place.directoryIsOurs && directory.details && owns(worker, directory.details);
  const canRename = !directory.readOnly || unlockable;
  const canWrite = isOwner || (!found.readOnly && item.mode === details.mode && !found.wrongOwner);
  const shared = old.isFile && details.names > 1;
  old.inPlace = (shared && policy.followLinks) || (old.isFile && canWrite && (!canRename || losesOwner || losesGroup));
  if (old.inPlace) return old;

  if (shared) warn("had other hard links, which keep the old content");
  if (losesOwner || losesGroup) warn("could not keep its owner or group, which takes sudo");
  // Most files belong to whom a new one would, and then nothing has to be set.
  const isUsualGroup = details.gid === worker?.gids[0] && details.gid === directory.details?.gid;
  if (inherits && isOwner && details.uid !== worker?.uid) old.uid = details.uid;
  if (inherits && inGroup && !isUsualGroup) old.gid = details.gid;
  if (losesGroup && !policy.modeIsSet) {
    // Members of the old group become others, and others may become members, so both get only what both had.
    const common = details.hasAcl ? 0 : (details.mode >> 3) & details.mode & 0o7;
    inheritMode(item, (details.mode & 0o700) | (common << 3) | common);
    old.keepsAcl = false;
  }
  return old;
}
