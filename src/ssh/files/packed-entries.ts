// The format in which Terraform's state and the records on a host hold entries.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import * as v from "valibot";
import { type Entry, shortDigest } from "./entry";

/** Several times the largest tree. */
const MAX_UNPACKED_BYTES = 256 * 2 ** 20;
/** No host takes a longer one. */
const MAX_PATH = 4_096;
const Digest = v.pipe(v.string(), v.regex(/^[0-9a-f]*$/));

// Stored by column, because similar values compress best side by side.
const Columns = v.object({
  paths: v.array(v.pipe(v.string(), v.maxLength(MAX_PATH), v.regex(/^\/[^\0]*$/))),
  kinds: v.array(v.picklist(["file", "directory", "link", "parent"])),
  modes: v.array(v.number()),
  created: v.array(v.boolean()),
  digests: v.array(Digest),
  // Few entries have these, so they go by index. The first release stored none of them.
  inherited: v.optional(v.record(v.string(), v.number()), {}),
  leadsTo: v.optional(v.record(v.string(), v.string()), {}),
  formerDigests: v.optional(v.record(v.string(), Digest), {}),
});

const byIndex = <T>(values: (T | undefined)[]): Record<string, T> =>
  Object.fromEntries(values.flatMap((value, index) => (value === undefined ? [] : [[index, value]])));

export function packEntries(entries: readonly Entry[]): string {
  const columns: v.InferOutput<typeof Columns> = {
    paths: entries.map(({ path }) => path),
    kinds: entries.map(({ kind }) => kind),
    modes: entries.map(({ mode }) => mode),
    created: entries.map(({ created }) => created === true),
    digests: entries.map(({ digest }) => shortDigest(digest ?? "")),
    inherited: byIndex(entries.map(({ inherited }) => inherited)),
    leadsTo: byIndex(entries.map(({ leadsTo }) => leadsTo)),
    formerDigests: byIndex(entries.map(({ formerDigest }) => formerDigest && shortDigest(formerDigest))),
  };
  return deflateRawSync(JSON.stringify(columns)).toString("base64");
}

export function unpackEntries(packed: string): Entry[] {
  const json = String(inflateRawSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES }));
  const { paths, kinds, modes, created, digests, inherited, leadsTo, formerDigests } = v.parse(
    Columns,
    JSON.parse(json),
    { abortEarly: true },
  );
  return paths.map((path, index) => ({
    path,
    kind: kinds[index] ?? "parent",
    mode: modes[index] ?? 0,
    created: created[index],
    digest: digests[index] || undefined,
    formerDigest: formerDigests[index],
    inherited: inherited[index],
    leadsTo: leadsTo[index],
  }));
}
