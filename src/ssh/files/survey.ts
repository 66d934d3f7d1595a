// The first step of a sync: what is on the host, and what of that is ours.
import type { Host } from "../host";
import type { BackupOptions } from "./backup";
import type { Placed } from "./destination";
import { type Access, type Entry, isDirectory, pathsOf, under } from "./entry";
import { inspect } from "./inspect";
import { type Holder, type Ownership, ownershipOf, queryFor } from "./ownership";
import type { RecordPlace } from "./records";
import { leadsElsewhere, type RemoteState, resolvedPath } from "./remote-state";
import type { Source } from "./source";
import { resolveTypeConflicts } from "./type-conflicts";

export interface SurveyOptions extends Access, BackupOptions {
  source: Source;
  /** The entries in state, and the root that they were written to. */
  previous: readonly Entry[];
  previousRoot?: string;
  /** Without it, no record is read or written. */
  holder?: Holder;
  /** Whether the files are to outlive their resource. Then they also stay at a former destination. */
  keep?: boolean;
}

export interface Survey {
  found: RemoteState;
  ownership: Ownership;
  /** What the resource holds and the source no longer has. */
  obsolete: Entry[];
  /** Files that we once created, at paths that now lead elsewhere. */
  stranded: string[];
}

export async function survey(host: Host, placed: Placed, at: RecordPlace, options: SurveyOptions): Promise<Survey> {
  const { root, items } = placed;
  const { source, previous, previousRoot = root, holder, keep, sudo, onBackup } = options;
  const [top] = source.items;
  // A directory that only receives the source's contents keeps its mode and owner, unless we make it.
  const receives = top.kind === "directory" && source.name === "";
  const records = queryFor(holder, previous, items);
  if (receives && !previous.find(({ path }) => path === root)?.created) top.kind = "parent";

  const wanted = new Set(pathsOf(items));
  const inspected = [...items, ...previous.filter(({ kind, path }) => kind === "parent" && !wanted.has(path))];
  const look = () => inspect(host, inspected, { ...options, detailed: true, records }, () => true);
  let found = await look();
  const ownership = ownershipOf(holder, previous, found.stored, at);
  const { entries } = ownership;

  // What we knew of the files behind such a parent is not true of those that are there now.
  const held = [...entries.values()];
  const displaced = held.filter(under(held.filter((entry) => leadsElsewhere(entry, found(entry)))));
  for (const { path } of displaced) entries.delete(path);
  respell(entries, items, wanted, found);

  // A link in the place of a lone directory most likely leads to its data, which an empty directory would hide.
  const removesNothing = options.directoryMode !== undefined;
  found = await resolveTypeConflicts(host, items, found, ownership, { sudo, onBackup, look, removesNothing });
  const { kind } = found(top);
  if (receives && (kind === "missing" || (kind === "directory" && entries.get(root)?.created))) top.kind = "directory";

  const isInRoot = under([top]);
  const stays = (entry: Entry) => keep && (previousRoot !== root || !isInRoot(entry));
  return {
    found,
    ownership,
    obsolete: [...entries.values()].filter((entry) => !wanted.has(entry.path) && !stays(entry)),
    stranded: pathsOf(displaced.filter((entry) => entry.created && !isDirectory(entry))),
  };
}

/** A new destination may lead to the old file through a link, as /var/run/x does to /run/x. That file is not obsolete. */
function respell(entries: Map<string, Entry>, items: readonly Entry[], wanted: Set<string>, found: RemoteState): void {
  const dropped = [...entries.values()].filter(({ path }) => !wanted.has(path));
  if (dropped.length === 0) return;
  const added = items.filter(({ path }) => !entries.has(path));
  const spellings = new Map(added.map(({ path }) => [resolvedPath(path, found), path]));
  for (const entry of dropped) {
    const path = spellings.get(resolvedPath(entry.path, found));
    if (path === undefined) continue;
    entries.delete(entry.path);
    entries.set(path, { ...entry, path });
  }
}
