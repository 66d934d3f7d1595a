// What an object's own content says about who made it.

import * as v from "valibot";
import type { Api } from "../../api/api";
import type { Operation } from "../../api/operations";
import { awaitReads } from "../../api/poll";
import { type Tags, tags } from "../../api/shapes";
import { isBlank, type Schema, type Values } from "../../framework";
import { differingAttributes } from "../codec/compare";
import { requestField } from "../codec/fields";
import type { Applying, Reading } from "../declare/contexts";
import { type AnyObject, isBroken, type ObjectType } from "../declare/object-type";
import { readMore } from "../read/observe";

/** A create as the engine sends it. */
export interface Create {
  readonly type: ObjectType;
  readonly wanted: Values;
  readonly tags: Tags | undefined;
  readonly context: Applying;
}

/** The platform's clock is known to the second, and so are its timestamps. */
export const CLOCK_TOLERANCE_MS = 2000;
const LONGEST_LAG_MS = 300_000;

const TenantDefaults = v.object({ tags });

/**
 * For an object that matches a create's arguments. False if it has tags that the create neither sent nor could have
 * been given, or if what takes further requests to read differs. Undefined if that cannot be found out.
 */
export async function matchesTagsAndDetails(
  { type, wanted, tags: sent }: Omit<Create, "context">,
  found: AnyObject,
  reading: Reading<Schema>,
): Promise<boolean | undefined> {
  const { api } = reading;
  try {
    const unsent = [...(found.tags ?? [])].filter(([key]) => !sent?.has(key));
    const inherited = unsent.length > 0 ? await type.tags?.inherited?.(wanted, api) : undefined;
    const left = unsent.filter(([key, value]) => inherited?.get(key) !== value);
    const defaults = left.length > 0 ? await api.get("/default-tags", TenantDefaults) : undefined;
    if (left.some(([key, value]) => defaults?.tags.get(key) !== value)) return false;
    const more = await readMore(type, found.id, found, wanted, { ...reading, warn: () => {} });
    // An object that is still being built may not have these yet.
    const shown = Object.entries(more).filter(([, value]) => !isBlank(value ?? null));
    return differingAttributes(type.attributes, Object.fromEntries(shown), wanted).length === 0;
  } catch {
    return undefined;
  }
}

/** Undefined if the platform does not say. */
export const createdTime = ({ createdAt }: { readonly createdAt: string | null }): number | undefined =>
  Date.parse(createdAt ?? "") || undefined;

/** In whole seconds, as objects have their times. */
export function beganAt(operation: Operation | null | undefined): number | undefined {
  const time = operation && createdTime(operation);
  return time ? Math.floor(time / 1000) * 1000 : undefined;
}

/** Undefined if either time is not known. */
export function madeSince(found: AnyObject, time: number | undefined): boolean | undefined {
  const created = createdTime(found);
  return created === undefined || time === undefined ? undefined : created >= time;
}

/** For an object that a read from just before the request did not show. Only a read that lagged can have missed it. */
export const appearedSince = (found: AnyObject, time: number, wasReadWhole: boolean): boolean =>
  // If the timestamp is older than any possible lag, the clock is wrong, so trust the read.
  madeSince(found, time) !== false || (wasReadWhole && !madeSince(found, time - LONGEST_LAG_MS));

/** Whether an object is never adopted without an answer: its secret is lost, or no argument tells it from another's. */
export function cannotBeAdopted({ attributes }: ObjectType): boolean {
  const all = Object.entries(attributes);
  return all.some(([, { returnedOnce }]) => returnedOnce) || !all.some(([name, one]) => requestField(name, one));
}

/** Whether a failed create could have left this behind. An object without a status does not show that it is broken. */
export const couldBeLeftover = (type: ObjectType, found: AnyObject): boolean =>
  isBroken(type, found) || found.status === null;

/** How far a list is taken to lag at most, where waiting longer would hold up every failed create. */
export const LIST_LAG_MS = 5000;

/**
 * Waits until the list has caught up with a create that failed. Until then it may lack the object, or show it as still
 * being built. `count` counts both kinds, and `sinceRequestMs` is how long ago the create was sent.
 */
export async function awaitListAfterFailure(
  api: Api,
  sinceRequestMs: number,
  count: (api: Api) => Promise<{ leftovers: number; unfinished: number }>,
): Promise<void> {
  const caughtUpAt = performance.now() + LIST_LAG_MS - sinceRequestMs;
  await awaitReads(api, async (bounded) => {
    const hasCaughtUp = performance.now() >= caughtUpAt;
    const { leftovers, unfinished } = await count(bounded);
    return leftovers > 0 || (hasCaughtUp && unfinished === 0) || undefined;
  });
}
