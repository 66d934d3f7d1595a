import type { ResourceContext, Stored } from "../../framework";
import { withSomeDigest } from "../../ssh/files/entry";
import { packEntries } from "../../ssh/files/packed-entries";
import type { Host } from "../../ssh/host";
import { accessOf, type FileSchema } from "./file-attributes";
import { diffSlot, refreshDiff } from "./file-diff";
import { refreshStrays, straysSlot } from "./file-purge";
import { describeDrift, driftOf, refreshHostPath } from "./host-path";
import { entriesOf, holderOf, type Manifest, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<FileSchema, RemoteProvider>;

export async function refreshFile(prior: Stored<FileSchema>, context: Context): Promise<Partial<Stored<FileSchema>>> {
  context.privateState.set(straysSlot, undefined);
  context.privateState.set(diffSlot, undefined);
  const observed = await refreshHostPath(prior, context, async (host, manifest) => {
    const [drift] = await Promise.all([
      driftOf(host, manifest, accessOf(prior), () => wasModified(host, prior, manifest, context)),
      prior.purge && refreshStrays(host, prior, manifest, context),
    ]);
    if (prior.show_diff && prior.content_wo_version === null) await refreshDiff(host, prior, manifest, drift, context);
    return drift.map(describeDrift);
  });
  // These two described the last apply.
  return { ...observed, diff: null, purged: null };
}

/** A secret of which the host has no digest on record is known by its time of modification. */
async function wasModified(host: Host, { sudo }: Stored<FileSchema>, manifest: Manifest, { privateState }: Context) {
  const { modifiedTime } = await import("../../ssh/files/modified-time");
  const modified = await modifiedTime(host, manifest.root, sudo === true);
  if (manifest.modified === undefined) privateState.set(manifestSlot, { ...manifest, modified });
  if (!modified || (manifest.modified ?? modified) === modified) return false;
  // With a digest that matches nothing, the next write sends the secret, and keeps a copy of the edit.
  const entries = packEntries(entriesOf(manifest).map(withSomeDigest));
  privateState.set(manifestSlot, { ...manifest, holder: holderOf(manifest).id, entries });
  return true;
}
