import { type Draft, type ResourceContext, UNKNOWN } from "../../framework";
import { sha256 } from "../../ssh/files/entry";
import type { FileSchema } from "./file-attributes";
import { bytesOf, checkSource, listingDigest, scan, sourceDigest } from "./file-source";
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
  if (source !== null) edited = await planSource(draft, context);
  else if (content === UNKNOWN || content_base64 === UNKNOWN) edited = true;
  else {
    const secret = content === null && content_base64 === null;
    set({ sha256: secret ? null : sha256(bytesOf({ content, content_base64 })) });
  }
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

/** Says whether the source may differ from what was sent. */
async function planSource({ prior, planned, changed, set }: Draft<FileSchema>, context: Context): Promise<boolean> {
  const { privateState, signal, warn } = context;
  const { source, mode, normalize_modes } = planned;
  const pinned = planned.pin_source === true;
  const known = typeof source === "string" && mode !== UNKNOWN && normalize_modes !== UNKNOWN;
  if (pinned && !known) throw cannotPin(source === UNKNOWN ? "source" : mode === UNKNOWN ? "mode" : "normalize_modes");
  if (!known || (!pinned && (!prior || changed("source") || changed("mode")))) {
    if (typeof source === "string") await readForPlan(checkSource(source), false, warn);
    set({ sha256: UNKNOWN });
    return true;
  }
  const local = await readForPlan(scan({ source, mode, normalize_modes }, true, signal), pinned, warn);
  const edited = !local || listingDigest(local) !== privateState.get(manifestSlot)?.listing;
  if (local && pinned) set({ sha256: sourceDigest(local) });
  else if (edited) set({ sha256: UNKNOWN });
  return edited;
}
