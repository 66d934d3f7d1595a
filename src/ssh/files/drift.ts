import type { Host } from "../host";
import type { Access, Entry } from "./entry";
import { inspect } from "./inspect";
import type { Found } from "./remote-state";

export interface Drift {
  path: string;
  change: "missing" | "type" | "content" | "owner" | "mode";
}

/** How the machine differs from the entries that were written to it. */
export async function findDrift(host: Host, entries: readonly Entry[], access: Access): Promise<Drift[]> {
  const own = entries.filter(({ kind }) => kind !== "parent");
  const found = await inspect(host, own, access, ({ digest }) => digest !== undefined);
  return own.flatMap((entry) => {
    const change = compare(entry, found(entry));
    return change ? [{ path: entry.path, change }] : [];
  });
}

function compare({ kind, digest, mode }: Entry, found: Found): Drift["change"] | undefined {
  if (found.kind === "missing") return "missing";
  if (found.kind !== kind) return "type";
  if (digest && found.digest && !found.digest.startsWith(digest)) return "content";
  if (found.wrongOwner) return "owner";
  if (found.wrongMode) return "mode";
  // If we wrote a file with a readable mode and cannot read it now, it has been changed.
  return digest && !found.digest && mode & 0o400 ? "content" : undefined;
}
