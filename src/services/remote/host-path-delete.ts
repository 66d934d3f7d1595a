import type { ResourceContext, Stored } from "../../framework";
import type { BackupOptions } from "../../ssh/files/backup";
import type { Claims } from "../../ssh/files/claims";
import { ancestors, type Entry, isDirectory, pathsOf } from "../../ssh/files/entry";
import type { Holder } from "../../ssh/files/ownership";
import { remove } from "../../ssh/files/remove";
import { limited } from "./commands";
import { claimsOf } from "./file-claims";
import { warnOfSecret, warnOfStranded, watchBackups } from "./file-leftovers";
import type { HostPathSchema } from "./host-path-attributes";
import { abridge, blockOf, failure, indented, isGone, openSession, type Session } from "./machine";
import { entriesOf, holderOf, inheritedSlot, type Manifest, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<HostPathSchema, RemoteProvider>;
type Options = BackupOptions & { sudo: boolean; holder: Holder; claims: Claims };

/** The frame of every removal. For messages, `what` names the whole and `left` its parts. */
export async function whileDeleting(
  prior: Stored<HostPathSchema>,
  context: Context,
  { what, left }: { what: string; left(manifest: Manifest | undefined): string[] },
  work: (session: Session, manifest: Manifest | undefined, options: Options) => Promise<void>,
): Promise<void> {
  const { privateState, warn } = context;
  const machine = blockOf(prior.ssh).host;
  const inherited = privateState.get(inheritedSlot);
  const isOurs = inherited?.root === prior.path && (prior.id === null || inherited.holder === prior.id);
  const manifest = privateState.get(manifestSlot) ?? (isOurs ? inherited : undefined);
  const holder = manifest ? holderOf(manifest) : prior.id !== null && { id: prior.id };
  if (!holder) {
    return warn(`Files were left on ${machine}`, `Terraform passed on no record of what was created at ${what}.`);
  }
  const sudo = prior.sudo === true;
  const backups = watchBackups(machine, prior.backup, warn);
  try {
    const signal = limited(context.signal, "delete", prior.timeouts?.delete);
    const session = await openSession(prior.ssh, prior, "destroy", { ...context, signal });
    await work(session, manifest, { sudo, holder, claims: claimsOf(context.provider), onBackup: backups.onBackup });
  } catch (error) {
    if (!isGone(error)) throw failure(error, `Cannot remove ${what} from ${machine}`, sudo);
    const list = indented(abridge(left(manifest)));
    warn(`Files were left on ${machine}`, `${error.reason}\n\nThese are no longer managed:\n${list}`);
  } finally {
    backups.report();
  }
}

export function deleteEntries(
  prior: Stored<HostPathSchema> & { content_wo_version?: number | null },
  context: Context,
): Promise<void> {
  const machine = blockOf(prior.ssh).host;
  const root = prior.path ?? "/";
  function left(manifest: Manifest | undefined) {
    const files = pathsOf(entriesOf(manifest).filter((entry) => entry.created && !isDirectory(entry)));
    return files.length > 0 ? files : [root];
  }
  return whileDeleting(prior, context, { what: root, left }, async ({ host }, manifest, options) => {
    // Without a manifest, the record on the host says what there is. The parents tell where to look for it.
    const entries = manifest
      ? entriesOf(manifest)
      : ancestors(root).map((path): Entry => ({ path, kind: "parent", mode: 0 }));
    const { stranded, preexisting } = await remove(host, entries, options);
    warnOfStranded(machine, stranded, context.warn);
    if (typeof prior.content_wo_version === "number") warnOfSecret(machine, preexisting, context.warn);
  });
}
