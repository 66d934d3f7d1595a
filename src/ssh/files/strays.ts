// Strays are what a tree's destination has beyond the source, and no resource of ours holds.
import { posix } from "node:path";
import type { Host } from "../host";
import { ancestors, childPath, type Entry, keyOf } from "./entry";
import { type Exclusion, exclusionOf, patternLines } from "./exclude";
import { inspect } from "./inspect";
import { parseRecords } from "./records";
import { listTree, type TreeListing } from "./tree-listing";

export interface Strays {
  realRoot: string;
  /** Relative to the root, with a directory after its contents. A directory's ends in a slash. */
  paths: string[];
}

/** What another resource holds. `root` is the key of the path where its source landed. */
export interface Holding {
  root: string;
  entries: readonly Entry[];
}

export interface StrayQuery {
  root: string;
  sudo: boolean;
  holder: string;
  /** What the source has, by absolute path. */
  wanted: readonly { path: string }[];
  exclude: readonly string[] | null;
  /** What is known of other resources apart from their records. */
  alsoHeld?(): Holding[];
}

/** Gives nothing if the root is missing. */
export async function findStrays(host: Host, query: StrayQuery): Promise<Strays | undefined> {
  const { root, sudo, holder, wanted, exclude } = query;
  const isExcluded = await exclusionOf(exclude);
  const listing = await listTree(host, root, sudo, plainDirectories(exclude ?? [], isExcluded));
  if (!listing) return undefined;
  const prefix = childPath(root, "");
  const kept = new Set(wanted.flatMap(({ path }) => (path.startsWith(prefix) ? path.slice(prefix.length) : [])));
  const select = (closed: Set<string>) => removable(listing, kept, closed, isExcluded);
  if (select(new Set()).length === 0) return { realRoot: listing.realRoot, paths: [] };

  // A record is written before its files. So if they are read after the listing, they cover all that it shows.
  const records = { holder, entries: [], all: true };
  const stores = await Promise.all(
    [...new Set([sudo, false])].map((sudo) => inspect(host, [], { sudo, records }, () => false)),
  );
  const others = stores.flatMap(({ stored }) => parseRecords(stored)).filter((record) => record.holder !== holder);
  const closed = new Set<string>();
  const relativePathsOf = locator(root, listing);
  for (const other of [...others, ...(query.alsoHeld?.() ?? [])]) {
    const links = other.entries.filter(({ leadsTo }) => leadsTo !== undefined && leadsTo !== ".");
    for (const { path } of other.entries) {
      for (const relative of relativePathsOf(path, links)) {
        kept.add(relative);
        if (keyOf(path) === other.root) closed.add(relative);
      }
    }
  }
  return { realRoot: listing.realRoot, paths: select(closed) };
}

/** The excluded directories that the patterns name outright. Not listing them saves time, as they are often large. */
const plainDirectories = (patterns: readonly string[], isExcluded: Exclusion): string[] =>
  patternLines(patterns)
    .map((line) => line.replace(/^\/|\/$/g, ""))
    .filter((path) => /^[\w.-]+(\/[\w.-]+)*$/.test(path) && isExcluded(path, true))
    .slice(0, 200);

/** Says where in the tree a path of another resource lies. That resource may have reached it through other links. */
function locator(root: string, { realRoot, entries }: TreeListing) {
  const prefixes = [...new Set([root, realRoot])].map((path) => childPath(path, ""));
  let directories: Map<string, string> | undefined;
  function directoryWithKey(key: string) {
    const inside = () =>
      [...entries].flatMap(([path, kind]) => (kind === "directory" ? childPath(realRoot, path) : []));
    directories ??= new Map(["/", ...ancestors(realRoot), realRoot, ...inside()].map((path) => [keyOf(path), path]));
    return directories.get(key);
  }
  return (path: string, links: readonly Entry[]): string[] => {
    const resolved = links.flatMap((link) => {
      const target = `${path}/`.startsWith(`${link.path}/`) && directoryWithKey(link.leadsTo ?? "");
      return target ? posix.join(target, path.slice(link.path.length)) : [];
    });
    return [path, ...resolved].flatMap((spelling) =>
      prefixes.flatMap((prefix) => (spelling.startsWith(prefix) ? spelling.slice(prefix.length) : [])),
    );
  };
}

/** Nothing goes that is `kept`, or at or below what is `closed`. A directory goes only if all that it holds does. */
function removable({ entries }: TreeListing, kept: Set<string>, closed: Set<string>, isExcluded: Exclusion): string[] {
  const topDown = [...entries.keys()].sort();
  const open = new Set(["."]);
  for (const path of topDown) {
    const kind = entries.get(path);
    const isClosed = kind === "untouchable" || closed.has(path) || !open.has(posix.dirname(path));
    if (!isClosed && !isExcluded(path, kind !== "file")) open.add(path);
  }
  const [filled, needed] = [new Set<string>(), new Set<string>()];
  return topDown.reverse().flatMap((path) => {
    const kind = entries.get(path);
    const isSeenThrough = kind !== "directory" || filled.has(path);
    const goes = open.has(path) && !kept.has(path) && !needed.has(path) && isSeenThrough;
    (goes ? filled : needed).add(posix.dirname(path));
    return !goes ? [] : kind === "file" ? path : `${path}/`;
  });
}
