import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";
import { slot } from "../../framework";
import type { Entry } from "../../ssh/entry";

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

// Stored by column, because similar values compress best side by side.
const Columns = v.object({
  paths: v.array(v.string()),
  kinds: v.array(v.picklist(["file", "directory", "link", "parent"])),
  modes: v.array(v.number()),
  created: v.array(v.boolean()),
  digests: v.array(v.string()),
});
/** 64 bits tell a changed file from an unchanged one. Digests do not compress, so they are most of a manifest. */
const DIGEST_DIGITS = 16;

export function packEntries(entries: readonly Entry[]): string {
  const columns: v.InferOutput<typeof Columns> = {
    paths: entries.map(({ path }) => path),
    kinds: entries.map(({ kind }) => kind),
    modes: entries.map(({ mode }) => mode),
    created: entries.map(({ created }) => created === true),
    digests: entries.map(({ digest }) => digest?.slice(0, DIGEST_DIGITS) ?? ""),
  };
  return deflateRawSync(JSON.stringify(columns)).toString("base64");
}

export function unpackEntries(manifest: Manifest | undefined): Entry[] {
  if (!manifest) return [];
  const json = JSON.parse(String(inflateRawSync(Buffer.from(manifest.entries, "base64"))));
  const { paths, kinds, modes, created, digests } = v.parse(Columns, json);
  return paths.map((path, index) => ({
    path,
    kind: kinds[index] ?? "parent",
    mode: modes[index] ?? 0,
    created: created[index],
    digest: digests[index] || undefined,
  }));
}
