// Which records a sync writes and drops, and when.
import { type Entry, keyOf, under, withSomeDigest } from "./entry";
import type { Holder } from "./ownership";
import type { RecordChange } from "./record-change";
import { formatName, type RecordPlace, SINGLE_DIRECTORY, SINGLE_FILE } from "./records";
import type { Source } from "./source";
import type { Survey } from "./survey";

export const placeOf = (root: string, { items: [top] }: Source): RecordPlace => ({
  root: keyOf(root),
  source: top.kind !== "directory" ? SINGLE_FILE : top.from ? keyOf(top.from) : SINGLE_DIRECTORY,
});

export interface RecordPlan {
  /** Goes with the upload. */
  first: RecordChange;
  /** Call it when the items are sent. It gives the newest record's name, and what is left to do after the removals. */
  afterUpload(): { name: string; change: RecordChange | undefined };
}

export function planRecords(
  { root, items }: { root: string; items: readonly Entry[] },
  { ownership, obsolete }: Pick<Survey, "ownership" | "obsolete">,
  holder: Holder,
  fields: RecordPlace & { stage: string; kept?: boolean },
): RecordPlan {
  const { records, nextSerial, staleStages, heldByOther } = ownership;
  const recordOf = (serial: number, entries: readonly Entry[]) => ({
    ...fields,
    holder: holder.id,
    serial,
    entries: entries.map(withSomeDigest),
  });
  const namesOf = (some: typeof records) => some.map(({ name }) => name);
  // Until obsolete files are gone, a record must list them: the new one below its root, and elsewhere the old ones.
  const isInRoot = under([{ path: root }]);
  const pending = obsolete.filter((entry) => isInRoot(entry) && !heldByOther(entry));
  const replaced = namesOf(records.filter((record) => record.root === fields.root));
  const elsewhere = namesOf(records.filter((record) => record.root !== fields.root));
  const add = recordOf(nextSerial, [...items, ...pending]);
  const isFinal = pending.length === 0 && items.every(({ kind, digest }) => kind !== "file" || digest);
  const expected = {
    patterns: [`${fields.root}.${fields.source}.*`, `*.${holder.id}.*`],
    seen: namesOf(records),
    required: namesOf(records).filter((name) => name === holder.record || replaced.includes(name)),
  };
  return {
    first: { add, drop: replaced, staleStages, expected },
    afterUpload() {
      const final = isFinal ? undefined : recordOf(nextSerial + 1, items);
      const drop = final ? [...elsewhere, formatName(add)] : elsewhere;
      return {
        name: formatName(final ?? add),
        change: drop.length > 0 ? { add: final, drop, staleStages: [] } : undefined,
      };
    },
  };
}
