// Works out what a resource holds, from its state and the records on the host.
import { posix } from "node:path";
import { childPath, type Entry, isDirectory, keyOf, shortDigest, withSomeDigest } from "./entry";
import {
  type HostRecord,
  parseName,
  parseRecords,
  type RecordPlace,
  type RecordQuery,
  SINGLE_DIRECTORY,
  type StoredFiles,
} from "./records";

/** A resource, as Terraform's state knows it. */
export interface Holder {
  id: string;
  /** The name of the record of its last complete write, unless the host has no store. */
  record?: string;
}

export interface Ownership {
  /** All that the resource has written or taken over, by path, with directories before their contents. */
  entries: Map<string, Entry>;
  /** The resource's own records, and those that it takes over. */
  records: HostRecord[];
  /** Whether the resource began a write that state does not know of. */
  unfinished: boolean;
  /** Whether it takes over from another resource, or from a create that never reached state. */
  adopts: boolean;
  /** Staging directories that such writes may have left. */
  staleStages: string[];
  nextSerial: number;
  /** The entry of the other resource that wrote this file last, or that has this directory in its tree. */
  heldByOther(entry: Entry): Entry | undefined;
  /** Whether another resource made this directory, only to hold its files. */
  isSiblingsParent(path: string): boolean;
  /** Whether another resource stands for this one directory, and so decides its mode and owner. */
  isGovernedByOther(entry: Entry): boolean;
  /** The short digests of all that our resources wrote at this path. */
  digestsOf(path: string): string[];
}

/** State keeps no digest of a secret, so then the record has to be read. */
export function queryFor(
  holder: Holder | undefined,
  stored: readonly Entry[],
  entries = stored,
): RecordQuery | undefined {
  const hasSecret = stored.some(({ kind, digest }) => kind === "file" && !digest);
  return holder && { holder: holder.id, entries, known: hasSecret || stored.length === 0 ? undefined : holder.record };
}

/** With `place`, the resource takes over the records of the same source at the same path, whoever wrote them. */
export function ownershipOf(
  holder: Holder | undefined,
  stored: readonly Entry[],
  files: StoredFiles,
  place?: RecordPlace,
): Ownership {
  const acknowledged = parseName(holder?.record)?.serial ?? 0;
  const all = parseRecords(files).map((record) =>
    record.name === holder?.record && record.entries.length === 0 ? { ...record, entries: stored } : record,
  );
  const isOwn = (record: HostRecord) => record.holder === holder?.id;
  const records = all.filter((one) => isOwn(one) || (one.root === place?.root && one.source === place.source));
  const unknownToState = records.filter((record) => !isOwn(record) || record.serial > acknowledged);

  // Without its record, as after a removal that state does not know of, what is at a secret's path may be anyone's.
  const isRecordGone = holder?.record !== undefined && !files.has(holder.record);
  const entries = new Map(stored.map((entry) => [entry.path, isRecordGone ? withSomeDigest(entry) : entry]));
  for (const record of records) {
    if (record.entries === stored || (isOwn(record) && record.serial < acknowledged)) continue;
    for (const entry of record.entries) {
      const created = isOwn(record)
        ? entry.created
        : (entry.created && !record.kept) || entries.get(entry.path)?.created;
      entries.set(entry.path, { ...entry, created });
    }
  }

  // Most of the time there are no records but the one that state repeats, and then nothing needs an index.
  const listings = new Map<string, { entry: Entry; isOurs: boolean }[]>();
  for (const record of all.every((one) => one.entries === stored) ? [] : all) {
    const isOurs = records.includes(record);
    for (const entry of record.entries) {
      const listed = listings.get(entry.path) ?? [];
      listed.push({ entry: record.kept ? { ...entry, created: false } : entry, isOurs });
      listings.set(entry.path, listed);
    }
  }
  const listingsOf = (path: string) => listings.get(path) ?? [];
  const inOthersTree = (path: string) =>
    listingsOf(path).find(({ entry, isOurs }) => !isOurs && entry.kind === "directory")?.entry;
  const storedDigests = new Map(listings.size > 0 ? stored.map(({ path, digest }) => [path, digest]) : []);
  const governed = new Set(
    all.filter((record) => record.source === SINGLE_DIRECTORY && !records.includes(record)).map(({ root }) => root),
  );

  return {
    entries,
    records,
    unfinished: unknownToState.some(isOwn),
    adopts: !records.every(isOwn),
    staleStages: unknownToState.flatMap(stagesOf),
    nextSerial: 1 + Math.max(acknowledged, all.at(-1)?.serial ?? 0),
    heldByOther(entry) {
      if (isDirectory(entry)) return inOthersTree(entry.path);
      const newest = listingsOf(entry.path).at(-1);
      return newest && !newest.isOurs ? newest.entry : undefined;
    },
    isSiblingsParent: (path) =>
      !inOthersTree(path) && listingsOf(path).some(({ entry }) => entry.kind === "parent" && entry.created),
    isGovernedByOther: ({ kind, path }) => kind === "directory" && governed.size > 0 && governed.has(keyOf(path)),
    digestsOf: (path) =>
      [entries.get(path), ...listingsOf(path).map(({ entry }) => entry), { digest: storedDigests.get(path) }]
        .flatMap((entry?: Partial<Entry>) => [entry?.digest, entry?.formerDigest])
        .flatMap((digest) => (digest ? [shortDigest(digest)] : [])),
  };
}

function stagesOf({ entries, stage }: HostRecord): string[] {
  const directories = new Set(entries.map(({ path }) => posix.dirname(path)));
  return stage ? [...directories].map((directory) => childPath(directory, stage)) : [];
}

/** A secret that no record describes, as from an earlier release. Its bytes pass for ours, or a copy would outlive it. */
export const isUnrecordedSecret = (entry: Entry | undefined): boolean =>
  entry?.kind === "file" && !entry.digest && !entry.formerDigest;
