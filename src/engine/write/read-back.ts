// Success is read back: after a write, every argument that the API shows must agree with what was sent.

import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { type Limit, pollUntil } from "../../api/poll";
import type { Tags } from "../../api/shapes";
import { isBlank, type Schema, type Value, type Values } from "../../framework";
import { isAsSent, isUnset } from "../codec/compare";
import { replyFields, valueIn, withoutUndefined } from "../codec/fields";
import { clearingJson, valueToSend } from "../codec/request-body";
import { type BoundAttribute, KEEP } from "../declare/attributes";
import type { ObjectHandle, Reading } from "../declare/contexts";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { readMore } from "../read/observe";
import { sameTags } from "../tags/tags";

export interface Written {
  readonly wanted: Values;
  /** The arguments that were sent. */
  readonly names: readonly string[];
  /** The tags that were sent, and those that they took the place of. */
  readonly tags?: Tags;
  readonly oldTags?: Tags;
  /** Left out for a create. */
  readonly prior?: Values;
  /** The object in the write's own reply, where that may stand in for a read. */
  readonly answered?: AnyObject;
}

/** The last that was seen of the object, and what it lacked. An error says why it could not be read. */
export type ReadBack = { found: AnyObject; unmet: readonly string[] } | { found: null; error: ApiError | undefined };

/** Reads until the write shows, since reads may lag behind it. `first` is a read that was made already. */
export async function readBack(
  type: ObjectType,
  handle: ObjectHandle<Schema, unknown>,
  written: Written,
  limit: Limit,
  first = written.answered,
): Promise<ReadBack> {
  let last: ReadBack | undefined;
  async function look(api: Api): Promise<ReadBack | undefined> {
    const found = last || !first ? await handle.find(api) : first;
    const whole = found && (await withFurtherReads(type, found, written, { ...handle, api }));
    last = whole ? { found, unmet: unmetArguments(type, whole, written) } : { found: null, error: undefined };
    return last.found && last.unmet.length === 0 ? last : undefined;
  }
  return pollUntil(handle.api, limit, { look, describe: () => "", unannounced: true }).catch((error: unknown) => {
    if (!(error instanceof ApiError)) throw error;
    return error.facts.timedOut && last ? last : { found: null, error };
  });
}

/** Adds what `readMore` gives, if an argument was sent that only such a read could show. */
async function withFurtherReads(
  type: ObjectType,
  found: AnyObject,
  { wanted, names }: Written,
  reading: Reading<Schema>,
) {
  const isNeeded = names.some((name) => type.attributes[name]?.read === false && !type.attributes[name].sensitive);
  if (!isNeeded) return found;
  const more = await readMore(type, found.id, found, { ...wanted, id: found.id }, { ...reading, warn() {} }).catch(
    () => ({}),
  );
  return { ...found, shown: { ...found.shown, ...withoutUndefined(more) } };
}

function unmetArguments(
  type: ObjectType,
  found: AnyObject,
  { wanted, names, tags, oldTags, prior }: Written,
): string[] {
  const own = type.matches?.(found, wanted, true);
  const unmet = names.filter((name) => {
    const attribute = type.attributes[name];
    const decided = typeof own === "object" ? own[name] : undefined;
    return attribute && !(decided ?? shows(name, attribute, found.shown[name], valueToSend(wanted, name), prior));
  });
  const shown = found.tags;
  const lacksTags = shown && [...(tags ?? [])].some(([key, value]) => shown.get(key) !== value);
  return lacksTags || (shown && oldTags && sameTags(shown, oldTags)) ? [...unmet, "tags"] : unmet;
}

function shows(
  name: string,
  attribute: BoundAttribute,
  shown: Value | undefined,
  sent: Value,
  prior?: Values,
): boolean {
  const { mode, absent, showDrift } = attribute;
  if (shown === undefined) {
    // Replies leave out what is empty, so a field that they should have and do not was dropped.
    const shouldShow = mode === "optional" && absent !== KEEP && !showDrift && replyFields(name, attribute).length > 0;
    return !shouldShow || isUnset(sent);
  }
  if (isAsSent(attribute, shown, sent)) return true;
  if (!isBlank(sent) || attribute.emptyCounts) return false;
  // Once a value is removed, the platform may fill in one of its own. Only the old one shows that it was ignored.
  const isUsual = mode === "optionalComputed" || shown === clearingJson(attribute);
  return !prior || isUsual || !isAsSent(attribute, shown, valueIn(prior, name));
}
