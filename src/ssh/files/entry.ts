import { createHash } from "node:crypto";
import { posix } from "node:path";

/** A file, directory or link that should be on the machine. */
export interface Entry {
  /** Absolute. */
  path: string;
  /** A parent is a directory that only has to exist. It may be a link to one, and its mode is not ours. */
  kind: "file" | "directory" | "link" | "parent";
  mode: number;
  /** The SHA-256, or the start of it, of a file's bytes or a link's target. A secret has none. */
  digest?: string;
  /** Nothing was at this path before, so it is ours to remove. */
  created?: boolean;
  /** The mode of the file that this one took over, beyond which it grants nothing. */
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
  /** The name of an argument for which SFTP is not enough. */
  needsShell?: string;
}

export const sha256 = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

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
