import type { Host } from "../host";
import { type Access, type Entry, isDirectory } from "./entry";
import { inspect } from "./inspect";
import { type Holder, ownershipOf } from "./ownership";
import type { RemoteFile } from "./remote-state";

export interface Drift {
  path: string;
  change: "missing" | "type" | "content" | "owner" | "mode" | "taken" | "unfinished";
}

/** How the machine differs from the entries that were written to it. */
export async function findDrift(
  host: Host,
  entries: readonly Entry[],
  access: Access,
  holder?: Holder,
): Promise<Drift[]> {
  const own = entries.filter(({ kind }) => kind !== "parent");
  const records = holder && { holder: holder.id, known: holder.record, entries };
  const found = await inspect(host, own, { ...access, records }, ({ digest }) => digest !== undefined);
  const { unfinished, heldByOther } = ownershipOf(holder, entries, found.stored);
  const drift = own.flatMap((entry): Drift[] => {
    const change = compare(entry, found(entry)) ?? (!isDirectory(entry) && heldByOther(entry) && "taken");
    return change ? [{ path: entry.path, change }] : [];
  });
  const path = (own[0] ?? entries.at(-1))?.path ?? "/";
  return unfinished ? [{ path, change: "unfinished" }, ...drift] : drift;
}

function compare({ kind, digest, mode, created }: Entry, found: RemoteFile): Drift["change"] | undefined {
  if (found.kind === "missing") return "missing";
  if (found.kind !== kind) return "type";
  if (digest && found.digest && !found.digest.startsWith(digest)) return "content";
  if (found.wrongOwner) return "owner";
  // A directory that was there before keeps its own mode.
  if (found.wrongMode && (created || kind !== "directory")) return "mode";
  // If we wrote a file with a readable mode and cannot read it now, it has been changed.
  return digest && !found.digest && mode & 0o400 ? "content" : undefined;
}
