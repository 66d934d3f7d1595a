import { isBlank, type Schema, type Value, type Values } from "../framework";
import type { BoundAttribute } from "./attributes";
import { recordConfirmed } from "./confirmed";
import type { Reading } from "./declaration";
import { labelOf } from "./explain";
import { fillText, withoutUndefined } from "./fields";
import type { AnyFound, ObjectType } from "./object-type";
import { readTags, taggingOf, tagsIn } from "./tags";

/** The `id` attribute of a keyed object, if its arguments make it. */
export function keyedId({ id }: ObjectType, known: Values, { api }: Pick<Reading<Schema>, "api">): Partial<Values> {
  if (id === undefined) return {};
  return { id: typeof id === "string" ? fillText(id, known) : id(known, api) };
}

/** What goes into state after a read. Undefined keeps the stored value. */
export function toState(type: ObjectType, found: AnyFound, prior: Values, reading: Reading<Schema>): Partial<Values> {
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
  recordConfirmed({ ...hidden, ...type.confirms?.(found) }, prior, reading.privateState);

  const observed = { ...state, ...type.observe?.(found, prior, reading) };
  const known = { ...prior, ...withoutUndefined(observed) };
  return { ...observed, ...keyedId(type, known, reading), ...observeTags(type, found, prior, reading) };
}

function isHidden({ showDrift, mode, replace, sensitive }: BoundAttribute, stored: Value, reading: Reading<Schema>) {
  // An empty value asked for nothing in particular, so the platform's choice is no reason to replace.
  if (mode === "optionalComputed" && replace && stored !== null && isBlank(stored)) return true;
  if (!showDrift || (reading.listing && replace && !sensitive)) return false;
  if (mode !== "optional" && stored === null) return false;
  return showDrift === "never" || isBlank(stored);
}

function observeTags(type: ObjectType, found: AnyFound, prior: Values, reading: Reading<Schema>): Partial<Values> {
  if (!type.tags) return {};
  if (found.tags) return readTags(found.tags, tagsIn(prior.tags), { ...taggingOf(reading), ...reading });
  reading.warn(
    `The tags of ${labelOf(type, prior)} cannot be read just now`,
    "They keep their stored values, so a change that was made elsewhere does not show.",
  );
  return { tags_all: prior.tags_all ?? new Map() };
}
