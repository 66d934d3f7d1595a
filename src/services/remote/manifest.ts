// What a file, a block, a directory or a link keeps in private state.
import * as v from "valibot";
import { slot } from "../../framework";
import { type Entry, keyOf } from "../../ssh/files/entry";
import type { Holder } from "../../ssh/files/ownership";
import { unpackEntries } from "../../ssh/files/packed-entries";

const Manifest = v.object({
  /** Where the source landed. */
  root: v.string(),
  /** The digest of the source as it was sent, modes included. Empty for a secret, and after a failed create. */
  listing: v.string(),
  entries: v.string(),
  // Releases before 0.3.0 stored none of these.
  /** The resource's ID in the records on the host, and the name of the record of its last complete write. */
  holder: v.optional(v.string()),
  record: v.optional(v.string()),
  /** Whether the source's modes were sent by today's rules. */
  currentModes: v.optional(v.boolean()),
  /** When a secret was last written, if the host has no digest of it on record. */
  modified: v.optional(v.string()),
});
export type Manifest = v.InferOutput<typeof Manifest>;

export const manifestSlot = slot("file_manifest_v1", Manifest);
/** The manifest of the tainted object that a plan replaces. */
export const inheritedSlot = slot("inherited_file_manifest_v1", Manifest);

/** What is still due after a write: `on_change` and a new revision, or only the revision. */
export const dueSlot = slot("file_due_v1", v.picklist(["on_change", "revision"]));

export const entriesOf = (manifest: Manifest | undefined): Entry[] => (manifest ? unpackEntries(manifest.entries) : []);

/** State from before there were IDs gives the same one each time, since a killed run may have used it already. */
export const holderOf = ({ holder, record, root, entries }: Manifest): Holder => ({
  id: holder ?? keyOf(root + entries),
  record,
});
