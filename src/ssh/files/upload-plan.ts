import { randomBytes } from "node:crypto";
import type { BackupOptions, Guarded } from "./backup";
import { type Access, type Entry, shortDigest } from "./entry";
import type { RecordChange } from "./record-change";
import type { RemoteFile, Worker } from "./remote-state";
import type { Item } from "./source";

/** What has to be done to make a host hold a source. */
export interface Work {
  /** The directory that holds everything to send. */
  root: string;
  worker?: Worker;
  /** Directories to create, from the top down. */
  make: Item[];
  /** Files and links to write. */
  send: Item[];
  /** For those of them that are written over a file. */
  old: Map<Item, OldFile>;
  /** What is in place already, but has the wrong owner or mode. */
  chown: Item[];
  chmod: Item[];
  /** Existing directories that we may not write to as they are. */
  locked: Item[];
  /** Directories with a setgid bit that the source lacks, as they get from a parent. They keep it. */
  setgid: Set<Item>;
  /** Directories to create whose mode needs no chmod, which would cost a setgid bit outside the login's groups. */
  madeByUmask: Set<Item>;
  /** The files to send whose old bytes we wrote, but cannot read in order to tell. */
  unreadable: Set<Item>;
}

export const noWork = (root: string, worker: Worker | undefined): Work => ({
  root,
  worker,
  make: [],
  send: [],
  old: new Map(),
  chown: [],
  chmod: [],
  locked: [],
  setgid: new Set(),
  madeByUmask: new Set(),
  unreadable: new Set(),
});

/** A file that is written over, and what stays of it. */
export interface OldFile {
  found: RemoteFile;
  /** It is no link that is to be replaced, so it could be written in place. */
  isFile: boolean;
  inPlace: boolean;
  uid?: number;
  gid?: number;
  keepsAcl: boolean;
  keepsAttributes: boolean;
  /** It had no ACL, so the new file must not get one from its directory. */
  shedsDefaultAcl: boolean;
}

export interface UploadOptions extends Access, BackupOptions {
  /** A command that must accept each staged file, whose path it has as `%s`. */
  validate?: string;
}

/** New files and directories whose mode the user has not set, by the nearest directory above them that exists. */
export type NewItems = Map<string, Item[]>;

export interface Upload {
  work: Work;
  fresh: NewItems;
  options: UploadOptions;
  /** The directories above the source. */
  parents: readonly Entry[];
  /** The name of the staging directories. */
  stage: string;
  records: RecordChange;
  /** Shell lines that run just before the commit, and may end the program. */
  precondition?: readonly string[];
  /** The upload keeps this up to date. While it is false, a failure leaves the host as it was. */
  mayHaveChanged: boolean;
  /** The upload sets this once it has written the record, which it cannot on a host without a store. */
  isRecorded?: boolean;
}

export function guardOf(item: Item, { work, options }: Upload): Guarded {
  const old = work.old.get(item);
  const ours = [item.formerDigest, old && item.digest].flatMap((digest) => (digest ? [shortDigest(digest)] : []));
  const isGuarded = options.onBackup && !work.unreadable.has(item);
  return { path: item.path, ours: isGuarded ? ours : undefined, followed: old?.inPlace === true };
}

/** The directories to let go of after a failure: those that the upload made, and any parent that has a mark. */
export function abandoned({ work, parents }: Upload): Entry[] {
  const made = new Set<Entry>(work.make);
  return [...parents.filter((parent) => !made.has(parent)).map((parent) => ({ ...parent, created: false })), ...made];
}

/** The mode that an item ends up with. */
export const finalMode = (item: Item, work: Work): number => item.mode | (work.setgid.has(item) ? 0o2000 : 0);

export const changesAnything = ({ make, send, chown, chmod }: Work): boolean =>
  [make, send, chown, chmod].some((list) => list.length > 0);

export const newStageName = (): string => `.frostmoln-${randomBytes(6).toString("hex")}`;
