import { randomBytes } from "node:crypto";
import type { Found, Worker } from "./remote-state";
import type { Item } from "./source";

/** What has to be done to make a host hold a source. */
export interface Work {
  /** The directory that holds everything to send, when that is more than one file. */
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
}

/** A file that is written over, and what stays of it. */
export interface OldFile {
  found: Found;
  /** It is no link that is to be replaced, so it could be written in place. */
  isFile: boolean;
  inPlace: boolean;
  uid?: number;
  gid?: number;
  keepsAcl: boolean;
  keepsAttributes: boolean;
}

export const newStageName = (): string => `.frostmoln-${randomBytes(6).toString("hex")}`;
