// Terraform may create one resource and destroy another at the same path in one apply, in either order or at once:
// on a rename, and on a replacement with create_before_destroy. The destroy must not take the new resource's files.
import type { Entry } from "../../ssh/entry";
import type { Host } from "../../ssh/host";
import { remove } from "../../ssh/remove";

interface Claims {
  paths: Set<string>;
  removals: Promise<unknown>;
}

/** By host key, since one machine may have several addresses. */
const machines = new Map<string, Claims>();

function claimsOn({ fingerprint }: Host): Claims {
  const claims = machines.get(fingerprint) ?? { paths: new Set(), removals: Promise.resolve() };
  machines.set(fingerprint, claims);
  return claims;
}

/** Protects the paths for the rest of this apply, and waits for the removals that are already under way. */
export async function claim(host: Host, entries: readonly Entry[]): Promise<void> {
  const claims = claimsOn(host);
  for (const { path } of entries) claims.paths.add(path);
  await claims.removals;
}

export function removeUnclaimed(host: Host, entries: readonly Entry[], sudo: boolean): Promise<void> {
  const claims = claimsOn(host);
  const removal = remove(host, entries, sudo, ({ path }) => !claims.paths.has(path));
  claims.removals = Promise.allSettled([claims.removals, removal]);
  return removal;
}
