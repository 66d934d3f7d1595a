import { type Draft, isKnown, type ResourceContext, UNKNOWN } from "../../framework";
import { sha256 } from "../../ssh/files/entry";
import type { Source } from "../../ssh/files/source";
import type { FileSchema } from "./file-attributes";
import { refuseSharedDestination } from "./file-destinations";
import { bytesOf, listingDigest, scan, sourceDigest } from "./file-source";
import { describeTreeChanges } from "./file-tree-changes";
import { dueSlot, manifestSlot } from "./manifest";
import { cannotPin, readForPlan } from "./pinning";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<FileSchema, RemoteProvider>;

/** The arguments, beside the content, whose change may lead to a write. */
const WRITTEN = [
  "content_wo_version",
  "source",
  "destination",
  "mode",
  "owner",
  "group",
  "sudo",
  "follow_links",
] as const;

/** Plans `sha256` and `revision`. */
export async function planContent(draft: Draft<FileSchema>, context: Context): Promise<void> {
  const { prior, planned, changed, set } = draft;
  const { source, content, content_base64, ssh } = planned;
  const pinned = planned.pin_source === true;
  let edited = false;
  let local: Source | undefined;
  if (source !== null) ({ edited, local } = await planSource(draft, context));
  else if (content === UNKNOWN || content_base64 === UNKNOWN) edited = true;
  else {
    const secret = content === null && content_base64 === null;
    set({ sha256: secret ? null : sha256(bytesOf({ content, content_base64 })) });
  }
  if (source === null || local) refuseSharedDestination(draft, local, context);
  if (!prior) return;

  // Another login has another home, and another key may be that of a rebuilt host.
  const elsewhere =
    ssh === UNKNOWN ||
    ssh?.user !== prior.ssh?.user ||
    ssh?.host_key !== prior.ssh?.host_key ||
    (!changed("ssh") && changed("host_key_fingerprint"));
  const due = context.privateState.get(dueSlot) !== undefined;
  const writes = edited || due || elsewhere || changed("sha256") || changed("drift") || WRITTEN.some(changed);
  if (writes) set({ revision: UNKNOWN });
  // Unless it is pinned, a source may yet change before the apply.
  else if (source === null || pinned) set({ revision: prior.revision });
}

/** Says whether the source may differ from what was sent, and gives its listing if it can be read yet. */
async function planSource({ prior, planned, changed, set }: Draft<FileSchema>, context: Context) {
  const { privateState, signal, warn } = context;
  const { source, mode, normalize_modes, preserve_modes, exclude } = planned;
  const pinned = planned.pin_source === true;
  const hasUnknown = mode === UNKNOWN || normalize_modes === UNKNOWN || preserve_modes === UNKNOWN || !isKnown(exclude);
  if (typeof source !== "string" || hasUnknown) {
    const unknown = (["source", "mode", "normalize_modes", "preserve_modes"] as const).find(
      (name) => planned[name] === UNKNOWN,
    );
    if (pinned) throw cannotPin(unknown ?? "exclude");
    set({ sha256: UNKNOWN });
    return { edited: true, local: undefined };
  }
  const earlier = prior ? privateState.get(manifestSlot) : undefined;
  const scanning = scan(
    { source, mode, normalize_modes, preserve_modes, exclude },
    pinned || prior !== null,
    earlier,
    signal,
  );
  const local = await readForPlan(scanning, pinned, warn);
  const isOtherSource = !pinned && (changed("source") || changed("mode"));
  const edited = !local || isOtherSource || listingDigest(local) !== earlier?.listing;
  if (local && pinned) set({ sha256: sourceDigest(local) });
  else if (edited) set({ sha256: UNKNOWN });
  const changes = edited && local && earlier && describeTreeChanges(local, earlier);
  if (changes) warn(`Files will change in ${earlier.root}`, changes);
  return { edited, local };
}
