import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";
import { slot } from "../../framework";
import type { Entry } from "../../ssh/files/entry";

const Manifest = v.object({
  /** Where the source landed. */
  root: v.string(),
  /** The digest of the source as it was sent, modes included. Empty for a secret, and after a failed create. */
  listing: v.string(),
  entries: v.string(),
});
export type Manifest = v.InferOutput<typeof Manifest>;

export const manifestSlot = slot("file_manifest_v1", Manifest);
/** The manifest of the tainted object that a plan replaces. */
export const inheritedSlot = slot("inherited_file_manifest_v1", Manifest);

/** What is still due after a write: `on_change` and a new revision, or only the revision. */
export const dueSlot = slot("file_due_v1", v.picklist(["on_change", "revision"]));

// Stored by column, because similar values compress best side by side.
const Columns = v.object({
  paths: v.array(v.string()),
  kinds: v.array(v.picklist(["file", "directory", "link", "parent"])),
  modes: v.array(v.number()),
  created: v.array(v.boolean()),
  digests: v.array(v.string()),
  // Few entries have these, so they go by index. The first release stored neither.
  inherited: v.optional(v.record(v.string(), v.number()), {}),
  leadsTo: v.optional(v.record(v.string(), v.string()), {}),
});
/** 64 bits tell a changed file from an unchanged one. Digests do not compress, so they are most of a manifest. */
const DIGEST_DIGITS = 16;

const byIndex = <T>(values: (T | undefined)[]): Record<string, T> =>
  Object.fromEntries(values.flatMap((value, index) => (value === undefined ? [] : [[index, value]])));

export function packEntries(entries: readonly Entry[]): string {
  const columns: v.InferOutput<typeof Columns> = {
    paths: entries.map(({ path }) => path),
    kinds: entries.map(({ kind }) => kind),
    modes: entries.map(({ mode }) => mode),
    created: entries.map(({ created }) => created === true),
    digests: entries.map(({ digest }) => digest?.slice(0, DIGEST_DIGITS) ?? ""),
    inherited: byIndex(entries.map(({ inherited }) => inherited)),
    leadsTo: byIndex(entries.map(({ leadsTo }) => leadsTo)),
  };
  return deflateRawSync(JSON.stringify(columns)).toString("base64");
}

export function unpackEntries(manifest: Manifest | undefined): Entry[] {
  if (!manifest) return [];
  const json = JSON.parse(String(inflateRawSync(Buffer.from(manifest.entries, "base64"))));
  const { paths, kinds, modes, created, digests, inherited, leadsTo } = v.parse(Columns, json);
  return paths.map((path, index) => ({
    path,
    kind: kinds[index] ?? "parent",
    mode: modes[index] ?? 0,
    created: created[index],
    digest: digests[index] || undefined,
    inherited: inherited[index],
    leadsTo: leadsTo[index],
  }));
}
