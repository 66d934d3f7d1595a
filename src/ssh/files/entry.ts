import { createHash } from "node:crypto";
import { posix } from "node:path";

/** A file, directory or link that should be on the machine. */
export interface Entry {
  /** Absolute. */
  path: string;
  /** A parent is a directory that only has to exist. It may be a link to one, and its mode is not ours. */
  kind: "file" | "directory" | "link" | "parent";
  mode: number;
  /** The SHA-256, or the start of it, of a file's bytes or a link's target. In state, a secret has none. */
  digest?: string;
  /** The digest of what we had written here before, which is still there if the write failed. */
  formerDigest?: string;
  /** Nothing was at this path before, so it is ours to remove. */
  created?: boolean;
  /** The most that it may grant: the mode of the file that it took over, or what a default ACL allows. */
  inherited?: number;
  /** Where a parent led when it was last seen. */
  leadsTo?: string;
}

/** Who writes the entries, and whom they belong to. */
export interface Access {
  sudo: boolean;
  owner?: string;
  group?: string;
  /** Whether a file is written through a link at its path, instead of replacing that. */
  followLinks?: boolean;
  /** For a resource that is one directory: whether the user has set its mode, or it may have any. */
  directoryMode?: "set" | "any";
  /** The name of an argument for which SFTP is not enough. */
  needsShell?: string;
}

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

/** 64 bits tell a changed file from an unchanged one. Digests do not compress, so they are most of what is stored. */
export const shortDigest = (digest: string): string => digest.slice(0, 16);

/** A short name for a path or another text, which is safe in a file name and in a shell pattern. */
export const keyOf = (text: string | Uint8Array): string => shortDigest(sha256(text));

export const pathsOf = (entries: readonly { path: string }[]): string[] => entries.map(({ path }) => path);

export const isDirectory = ({ kind }: Entry): boolean => kind === "directory" || kind === "parent";

/** A directory whose owner must chmod it before changing its contents. */
export const isLocked = ({ kind, mode }: Entry): boolean => kind === "directory" && (mode & 0o700) !== 0o700;

/** Unlike path.join, this makes one flat string, which for 50,000 paths saves tens of megabytes. */
export const childPath = (directory: string, name: string): string =>
  [directory, name].join(directory.endsWith("/") ? "" : "/");

/** The directories above a path, from the top down, without the root. */
export function ancestors(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === "/" ? [] : [...ancestors(parent), parent];
}

/** A test for whether an entry is one of these, or lies below one. */
export function under(tops: readonly { path: string }[]): (entry: Entry) => boolean {
  const known = new Set(pathsOf(tops));
  return ({ path }) =>
    known.size > 0 && (known.has("/") || known.has(path) || ancestors(path).some((above) => known.has(above)));
}

export const UNKNOWN_DIGEST = "0".repeat(16);

/** A file whose bytes are not known gets a digest that matches nothing. Without one it would pass for a secret. */
export const withSomeDigest = (entry: Entry): Entry =>
  entry.kind === "file" && !entry.digest ? { ...entry, digest: UNKNOWN_DIGEST } : entry;
