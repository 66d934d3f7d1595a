// What an object's own content says about who made it.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { factsOf } from "../../api/api-error";
import type { Operation } from "../../api/operations";
import { briefly, pollUntil } from "../../api/poll";
import { type Tags, tags as tagsShape } from "../../api/shapes";
import { isBlank, type Schema, type Values } from "../../framework";
import type { Reading } from "../declaration";
import { differingAttributes } from "../match";
import { type AnyFound, isBroken, type ObjectType } from "../object-type";
import { openStore } from "../store";

const TenantDefaults = v.object({ tags: tagsShape });

/**
 * A closer look at an object that matches a create's arguments. False if it has tags that the create neither sent nor
 * could have been given, or if what takes further requests to read differs. Undefined if that cannot be found out.
 */
export async function passesCloserLook(
  type: ObjectType,
  found: AnyFound,
  wanted: Values,
  sentTags: Tags | undefined,
  reading: Reading<Schema>,
): Promise<boolean | undefined> {
  const { api } = reading;
  try {
    const unsent = [...(found.tags ?? [])].filter(([key]) => !sentTags?.has(key));
    if (unsent.length > 0) {
      const inherited = await type.inheritedTags?.(wanted, api);
      const left = unsent.filter(([key, value]) => inherited?.get(key) !== value);
      const defaults = left.length > 0 ? await api.get("/default-tags", TenantDefaults) : undefined;
      if (left.some(([key, value]) => defaults?.tags.get(key) !== value)) return false;
    }
    const quietly = { ...reading, warn: () => {} };
    const more = await type.readMore?.(openStore(type, wanted).pathOf(found.id), wanted, quietly);
    // An object that is still being built may not have these yet.
    const shown = Object.entries(more ?? {}).filter(([, value]) => !isBlank(value ?? null));
    return differingAttributes(type.attributes, Object.fromEntries(shown), wanted).length === 0;
  } catch {
    return undefined;
  }
}

/** NaN if the platform does not say, so that every comparison is false. */
export const createdTime = ({ createdAt }: { readonly createdAt: string | null }): number =>
  Date.parse(createdAt ?? "");

/** In whole seconds, as objects have their times. */
export const beganAt = (operation: Operation): number => Math.floor(createdTime(operation) / 1000) * 1000;

/** Whether a failed create could have left this behind. An object without a status does not show that it is broken. */
export const couldBeLeftover = (type: ObjectType, found: AnyFound): boolean =>
  isBroken(type, found) || (found.status === null && !type.key);

/** How far a list is taken to lag at most, where waiting longer would hold up every failed create. */
export const LIST_LAG_MS = 5000;

/**
 * Waits until the list has caught up with a create that failed. Until then it may lack the object, or show it as still
 * being built. `look` counts both kinds, and `sinceRequestMs` is how long ago the create was sent.
 */
export async function awaitListAfterFailure(
  api: Api,
  sinceRequestMs: number,
  look: (api: Api) => Promise<{ leftovers: number; unfinished: number }>,
): Promise<void> {
  const caughtUpAt = performance.now() + LIST_LAG_MS - sinceRequestMs;
  await pollUntil(api, briefly(), {
    unannounced: true,
    describe: () => "",
    async look(bounded) {
      const isLate = !(performance.now() < caughtUpAt);
      const { leftovers, unfinished } = await look(bounded);
      return leftovers > 0 || (isLate && unfinished === 0) || undefined;
    },
  }).catch((error: unknown) => {
    if (!factsOf(error).timedOut) throw error;
  });
}
