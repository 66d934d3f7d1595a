import { type Draft, isKnown, type ResourceContext, UNKNOWN, type Unknown } from "../../framework";
import { isDirectory, sha256 } from "../../ssh/files/entry";
import { namesDirectory } from "../../ssh/files/remote-path";
import type { Source } from "../../ssh/files/source";
import type { FileSchema } from "./file-attributes";
import { refuseSharedDestination, type Uses } from "./file-destinations";
import { planDiff } from "./file-diff";
import { planPurge } from "./file-purge";
import { bytesOf, listingDigest, scan, sourceDigest } from "./file-source";
import { describeTreeChanges } from "./file-tree-changes";
import { mayWriteAnyway } from "./host-path";
import { manifestSlot } from "./manifest";
import { cannotPin, readForPlan } from "./pinning";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<FileSchema, RemoteProvider>;

/** The attributes whose change may lead to a write. */
const WRITTEN = ["content_wo_version", "source", "mode", "owner", "group", "follow_links", "sha256", "purged"] as const;

/** Plans `sha256`, `revision`, `purged` and `diff`. */
export async function planContent(draft: Draft<FileSchema>, context: Context): Promise<void> {
  const { prior, planned, changed, set } = draft;
  const { source, content, content_base64 } = planned;
  const pinned = planned.pin_source === true;
  let edited = false;
  let local: Source | undefined;
  if (source !== null) ({ edited, local } = await planSource(draft, context));
  else if (content === UNKNOWN || content_base64 === UNKNOWN) edited = true;
  else {
    const secret = content === null && content_base64 === null;
    set({ sha256: secret ? null : sha256(bytesOf({ content, content_base64 })) });
  }
  const uses = { ...usesOf(planned.destination, local), hasOtherSource: changed("source") };
  if (source === null || local) refuseSharedDestination(draft, uses, context);
  await planPurge(draft, local, context);
  if (prior) {
    if (edited || WRITTEN.some(changed) || mayWriteAnyway(draft, context)) set({ revision: UNKNOWN });
    // Unless it is pinned, a source may yet change before the apply.
    else if (source === null || pinned) set({ revision: prior.revision });
  }
  await planDiff(draft, local, context);
}

function usesOf(destination: string | Unknown, local: Source | undefined): Uses {
  if (!local) return { entries: [{ path: "", kind: "file" }] };
  const isInside = local.items[0].kind === "directory" || (destination !== UNKNOWN && namesDirectory(destination));
  return { name: isInside ? local.name : undefined, entries: local.items.filter((item) => !isDirectory(item)) };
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
