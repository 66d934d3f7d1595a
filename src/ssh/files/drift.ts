import type { Host } from "../host";
import { type Access, type Entry, isDirectory, UNKNOWN_DIGEST } from "./entry";
import { inspect } from "./inspect";
import { type Holder, ownershipOf, queryFor } from "./ownership";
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
  /** Is asked whether a secret was edited, if no record tells. */
  isEdited?: (path: string) => Promise<boolean>,
): Promise<Drift[]> {
  const own = entries.filter(({ kind }) => kind !== "parent");
  const isHashed = ({ digest }: Entry) => digest !== undefined || holder?.record !== undefined;
  const found = await inspect(host, own, { ...access, records: queryFor(holder, entries) }, isHashed);
  const ownership = ownershipOf(holder, entries, found.stored);
  const { unfinished, heldByOther, isGovernedByOther } = ownership;

  /** State has no digest of a secret, but the record on the host does. */
  async function compareSecret({ path }: Entry): Promise<"content" | undefined> {
    const [recorded = UNKNOWN_DIGEST, actual] = [ownership.entries.get(path)?.digest, found({ path }).digest];
    const differs = actual && recorded !== UNKNOWN_DIGEST ? !actual.startsWith(recorded) : await isEdited?.(path);
    return differs ? "content" : undefined;
  }
  const drift: Drift[] = [];
  for (const entry of own) {
    const there = isGovernedByOther(entry) ? { kind: found(entry).kind } : found(entry);
    const isSecret = entry.kind === "file" && !entry.digest && there.kind === "file";
    const change =
      (isSecret ? await compareSecret(entry) : undefined) ??
      compare(entry, there, access) ??
      (!isDirectory(entry) && heldByOther(entry) && "taken");
    if (change) drift.push({ path: entry.path, change });
  }
  const path = (own[0] ?? entries.at(-1))?.path ?? "/";
  return unfinished ? [{ path, change: "unfinished" }, ...drift] : drift;
}

function compare(
  { kind, digest, mode, created }: Entry,
  found: RemoteFile,
  { directoryMode }: Access,
): Drift["change"] | undefined {
  if (found.kind === "missing") return "missing";
  if (found.kind !== kind) return "type";
  if (digest && found.digest && !found.digest.startsWith(digest)) return "content";
  if (found.wrongOwner) return "owner";
  // A directory that was there before keeps its own mode, unless the user has set one for it.
  if (found.wrongMode && (kind !== "directory" || (directoryMode ? directoryMode === "set" : created))) return "mode";
  // If we wrote a file with a readable mode and cannot read it now, it has been changed.
  return digest && !found.digest && mode & 0o400 ? "content" : undefined;
}
