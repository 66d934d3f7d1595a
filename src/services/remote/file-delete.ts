import type { ResourceContext, Stored } from "../../framework";
import { ancestors, type Entry, isDirectory, pathsOf } from "../../ssh/files/entry";
import { remove } from "../../ssh/files/remove";
import { limited } from "./commands";
import type { FileSchema } from "./file-attributes";
import { claimsOf } from "./file-claims";
import { warnOfSecret, warnOfStranded, watchBackups } from "./file-leftovers";
import { abridge, blockOf, failure, indented, isGone, openSession } from "./machine";
import { entriesOf, holderOf, inheritedSlot, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

export async function deleteFile(prior: Stored<FileSchema>, context: ResourceContext<FileSchema, RemoteProvider>) {
  const { privateState, warn } = context;
  const machine = blockOf(prior.ssh).host;
  const root = prior.path ?? "/";
  const inherited = privateState.get(inheritedSlot);
  const isOurs = inherited?.root === root && (prior.id === null || inherited.holder === prior.id);
  const manifest = privateState.get(manifestSlot) ?? (isOurs ? inherited : undefined);
  const holder = manifest ? holderOf(manifest) : prior.id !== null && { id: prior.id };
  if (!holder) {
    return warn(`Files were left on ${machine}`, `Terraform passed on no record of what was created at ${root}.`);
  }
  // Without a manifest, the record on the host says what there is. The parents tell where to look for it.
  const entries = manifest
    ? entriesOf(manifest)
    : ancestors(root).map((path): Entry => ({ path, kind: "parent", mode: 0 }));
  const sudo = prior.sudo === true;
  const backups = watchBackups(machine, prior.backup, warn);
  try {
    const signal = limited(context.signal, "delete", prior.timeouts?.delete);
    const { host } = await openSession(prior.ssh, prior, "destroy", { ...context, signal });
    const options = { sudo, holder, claims: claimsOf(context.provider), onBackup: backups.onBackup };
    const { stranded, preexisting } = await remove(host, entries, options);
    warnOfStranded(machine, stranded, warn);
    if (prior.content_wo_version !== null) warnOfSecret(machine, preexisting, warn);
  } catch (error) {
    if (!isGone(error)) throw failure(error, `Cannot remove ${root} from ${machine}`, sudo);
    const files = pathsOf(entries.filter((entry) => entry.created && !isDirectory(entry)));
    const left = indented(abridge(files.length > 0 ? files : [root]));
    warn(`Files were left on ${machine}`, `${error.reason}\n\nThese are no longer managed:\n${left}`);
  } finally {
    backups.report();
  }
}
