import { posix } from "node:path";
import { type Entry, keyOf } from "./entry";
import type { StoredFiles } from "./records";

/** What `ls -l` says of a file or a directory, or of the one that a link leads to. */
export interface Details {
  mode: number;
  uid: number;
  gid: number;
  /** How many names it has. */
  names: number;
  hasAcl: boolean;
}

/** What is at an entry's path, and how it differs from the entry. */
export interface RemoteFile {
  kind: "missing" | "file" | "directory" | "link" | "other";
  linksToDirectory?: boolean;
  /** For a link to a directory, the path of that with no link in it. */
  realPath?: string;
  /** The path is a link, and all else here is about what it leads to. */
  followed?: boolean;
  /** For a link, and for a file that was to be hashed and could be read. */
  digest?: string;
  /** In a detailed inspection, `details` takes its place. */
  wrongMode?: boolean;
  wrongOwner?: boolean;
  /** These two are known only if asked for. */
  details?: Details;
  readOnly?: boolean;
}

/** Who does the work on the host. SFTP does not tell. */
export interface Worker {
  uid: number;
  gids: number[];
  temporaryDirectory: string;
}

export interface RemoteState {
  (entry: { path: string }): RemoteFile;
  worker?: Worker;
  stored: StoredFiles;
}

/** What a host has said so far. */
export interface Findings {
  found: Map<string, RemoteFile>;
  stored: StoredFiles;
  worker?: Worker;
}

export function remoteStateOf(entries: readonly Entry[], { found, stored, worker }: Findings): RemoteState {
  // If a link has replaced a directory, the files behind the link are not the ones that we wrote.
  const displaced = new Set<string>();
  for (const { path, kind } of entries) {
    if (displaced.has(posix.dirname(path))) found.delete(path);
    if (kind === "directory" && found.get(path)?.kind !== "directory") displaced.add(path);
  }
  return Object.assign(({ path }: { path: string }): RemoteFile => found.get(path) ?? { kind: "missing" }, {
    worker,
    stored,
  });
}

/** A short record of where a parent leads. */
export const destinationOf = ({ realPath }: RemoteFile): string => (realPath === undefined ? "." : keyOf(realPath));

/** Whether a parent has become a link, or a link to another place, since the entry was written. */
export function leadsElsewhere({ kind, leadsTo, created }: Entry, found: RemoteFile): boolean {
  if (kind !== "parent" || found.kind === "missing") return false;
  return leadsTo === undefined ? created === true && found.kind === "link" : leadsTo !== destinationOf(found);
}

/** A path with the links among its parents resolved, so that two spellings of one file compare equal. */
export function resolvedPath(path: string, found: RemoteState): string {
  for (let above = posix.dirname(path); above !== "/"; above = posix.dirname(above)) {
    const { realPath } = found({ path: above });
    if (realPath) return posix.join(realPath, path.slice(above.length));
  }
  return path;
}
