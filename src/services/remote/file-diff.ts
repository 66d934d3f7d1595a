// show_diff. Terraform plans a resource again before it applies it, and both plans must agree, whatever has happened on
// the host in between. So the attribute `diff` is made from what the refresh stored. Where no refresh has seen the
// destination, the plan logs in itself, and shows the diff as a warning.
import * as v from "valibot";
import { type Draft, isKnown, type ResourceContext, type Stored, slot, UNKNOWN } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { ConnectError } from "../../ssh/errors";
import type { Drift } from "../../ssh/files/drift";
import { bytesSource, type Source } from "../../ssh/files/source";
import type { Text } from "../../ssh/files/text-diff";
import type { Host } from "../../ssh/host";
import { accessOf, type FileSchema } from "./file-attributes";
import { bytesOf, listingDigest, scan } from "./file-source";
import { blockOf, indented, openSession } from "./machine";
import { entriesOf, holderOf, type Manifest, manifestSlot } from "./manifest";
import type { RemoteProvider } from "./settings";

type Context = ResourceContext<FileSchema, RemoteProvider>;

/** For a source, the diff itself. For content, which only the plan knows, the host's text if it is not that in state. */
export const diffSlot = slot(
  "file_diff_v1",
  v.object({
    diff: v.optional(v.string()),
    theirs: v.optional(v.union([v.object({ text: v.string() }), v.object({ withheld: v.string() })])),
  }),
);

const differ = () => import("../../ssh/files/text-diff");

export async function refreshDiff(
  host: Host,
  prior: Stored<FileSchema>,
  manifest: Manifest,
  drift: Drift[],
  context: Context,
) {
  const { privateState, signal } = context;
  const { source } = prior;
  if (source !== null) {
    // The plan reports a source that cannot be read.
    const local = await scan({ ...prior, source }, true, manifest, signal).catch(() => undefined);
    if (!local) return;
    const isSame = drift.length === 0 && listingDigest(local) === manifest.listing;
    return privateState.set(diffSlot, { diff: isSame ? "" : await diffOnHost(host, local, prior, manifest, true) });
  }
  const changes = drift.map(({ change }) => change);
  if (changes.some((change) => change === "type" || change === "unfinished")) return;
  if (!changes.includes("content"))
    return privateState.set(diffSlot, changes.includes("missing") ? { theirs: { text: "" } } : {});
  const [theirs] = await (await differ()).readTexts(host, entriesOf(manifest), optionsOf(prior, manifest));
  privateState.set(diffSlot, { theirs });
}

type Place = Pick<Stored<FileSchema>, "destination" | "sudo" | "follow_links">;

const optionsOf = (file: Place, manifest: Manifest | undefined) => ({
  ...accessOf({ ...file, owner: null, group: null }),
  holder: manifest ? holderOf(manifest) : { id: "new" },
  previous: entriesOf(manifest),
});

async function diffOnHost(host: Host, local: Source, file: Place, manifest: Manifest | undefined, showsNew: boolean) {
  const [{ place }, { diffAgainstHost }] = await Promise.all([import("../../ssh/files/destination"), differ()]);
  const placed = await place(host, local, file.destination ?? "", file.sudo === true);
  return diffAgainstHost(host, placed, { ...optionsOf(file, manifest), showsNew });
}

/** Plans `diff`. `local` is the source, if it can be read yet. This changes the paths in it. */
export async function planDiff(draft: Draft<FileSchema>, local: Source | undefined, context: Context): Promise<void> {
  const { prior, planned, changed, set } = draft;
  const { show_diff, source, content, content_base64, destination, exclude, sudo, follow_links, ssh } = planned;
  if (!prior) set({ diff: null });
  if (!show_diff || planned.content_wo_version !== null || typeof prior?.content_wo_version === "number") return;
  const seen = prior ? context.privateState.get(diffSlot) : undefined;
  const hasUnknown = destination === UNKNOWN || sudo === UNKNOWN || follow_links === UNKNOWN || !isKnown(ssh);
  if (hasUnknown || content === UNKNOWN || content_base64 === UNKNOWN || ![show_diff, source, exclude].every(isKnown)) {
    if (seen) set({ diff: UNKNOWN });
    return;
  }
  const bytes = bytesOf({ content, content_base64 });

  if (prior && seen && !(["destination", "source", "exclude", "follow_links", "ssh"] as const).some(changed)) {
    const isSame = !seen.theirs && bytes.equals(bytesOf(prior));
    const diff = seen.diff ?? (isSame ? "" : await diffOfContent(prior, seen.theirs, bytes));
    if (diff) set({ diff });
    return;
  }

  const manifest = context.privateState.get(manifestSlot);
  // A replacement is planned twice, and Terraform drops the warnings of the second plan.
  const isShown = prior ? draft.updates() && draft.replacedBy().length === 0 : !manifest;
  const ours = source === null ? bytesSource(bytes, 0) : local;
  if (!isShown || !ours) return;
  const subject = `${destination} on ${blockOf(ssh).host}`;
  try {
    const { host } = await openSession(ssh, prior, "refresh", { provider: context.provider, signal: context.signal });
    const diff = await diffOnHost(host, ours, { destination, sudo, follow_links }, manifest, false);
    if (diff) context.warn(`The text of ${subject} will change`, indented(diff.trimEnd().split("\n")));
  } catch (error) {
    context.signal.throwIfAborted();
    // A new resource's machine may be yet to start.
    if (prior || !(error instanceof ConnectError)) context.warn(`Cannot show the diff of ${subject}`, messageOf(error));
  }
}

async function diffOfContent(prior: Stored<FileSchema>, theirs: Text | undefined, bytes: Buffer): Promise<string> {
  const { bounded, textOf, unifiedDiff } = await differ();
  return bounded(await unifiedDiff(prior.path ?? "", theirs ?? textOf(bytesOf(prior)), textOf(bytes)));
}
