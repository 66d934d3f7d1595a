import { isBlank, type Schema, type Value, type Values } from "../../framework";
import { withoutUndefined } from "../codec/fields";
import type { BoundAttribute } from "../declare/attributes";
import type { Reading } from "../declare/contexts";
import { type AnyObject, keyedId, type ObjectType } from "../declare/object-type";
import { confirmed, recordConfirmed } from "../plan/confirmed";
import { recordImport } from "../plan/imported";
import { labelOf } from "../provider/explain";
import { readTags, taggingOf, tagsIn } from "../tags/tags";
import { openStore } from "./store";

/** The values that take further requests. `found` is the read of the object itself. */
export async function readMore(
  type: ObjectType,
  id: string,
  found: AnyObject | Promise<AnyObject | null>,
  prior: Values,
  reading: Reading<Schema>,
): Promise<Partial<Values>> {
  const object = { id, path: openStore(type, prior).pathOf(id), found: Promise.resolve(found).catch(() => null) };
  return (await type.readMore?.(object, prior, reading)) ?? {};
}

/** What goes into state after a read. Undefined keeps the stored value. */
export function toState(type: ObjectType, found: AnyObject, prior: Values, reading: Reading<Schema>): Partial<Values> {
  const state: Record<string, Value | undefined> = {};
  const hidden: Record<string, readonly unknown[]> = {};
  for (const [name, shown] of Object.entries(found.shown)) {
    const attribute = type.attributes[name];
    const stored = prior[name] ?? null;
    if (!attribute || shown === undefined) continue;
    if (isHidden(attribute, stored, reading)) {
      if (attribute.replace && !attribute.sensitive) hidden[name] = [shown].flat();
    } else if (attribute.replace && type.loses && isBlank(shown) && !isBlank(stored)) {
      reading.warn(
        `The platform no longer shows ${name} of ${labelOf(type, prior)}`,
        `Showing that as drift would plan a replacement, and lose data, so ${name} keeps its stored value. If it was cleared on purpose and must come back, apply with -replace.`,
        name,
      );
    } else state[name] = shown;
  }
  reading.privateState.set(confirmed, undefined);
  recordConfirmed(hidden, prior, reading.privateState);
  if (reading.importing) recordImport(type, reading.privateState);

  const observed = { ...state, ...type.observe?.(found, prior, reading) };
  const known = { ...prior, ...withoutUndefined(observed) };
  return { ...observed, ...keyedId(type, known, reading.api), ...observeTags(type, found, prior, reading) };
}

function isHidden({ showDrift, mode, replace, mayBeKept }: BoundAttribute, stored: Value, reading: Reading<Schema>) {
  // An empty value asked for nothing in particular, so the platform's choice is no reason to replace.
  if (mode === "optionalComputed" && replace && stored !== null && isBlank(stored)) return true;
  if (!showDrift || (reading.importing && mayBeKept)) return false;
  if (mode !== "optional" && stored === null) return false;
  return showDrift === "never" || isBlank(stored);
}

function observeTags(type: ObjectType, found: AnyObject, prior: Values, reading: Reading<Schema>): Partial<Values> {
  if (!type.tags) return {};
  if (found.tags) return readTags(found.tags, tagsIn(prior.tags), { ...taggingOf(reading), ...reading });
  reading.warn(
    `The tags of ${labelOf(type, prior)} cannot be read just now`,
    "They keep their stored values, so a change that was made elsewhere does not show.",
  );
  return { tags_all: prior.tags_all ?? new Map() };
}
