import * as v from "valibot";
import type { Api } from "../../api/api";
import { awaitReads } from "../../api/poll";
import { type Schema, slot, type Values } from "../../framework";
import { textIn, withoutUndefined } from "../codec/fields";
import type { Reading } from "../declare/contexts";
import type { ObjectType } from "../declare/object-type";
import { labelOf } from "../provider/explain";
import { isPendingCreate, resolveStored, STILL_RUNNING, type WhatItMade } from "../tracking/pending";
import { confirmAbsence, DISPUTED } from "./absence";
import { readMore, toState } from "./observe";
import { listScope, openStore, type Store } from "./store";

/** Set from a create until a read has shown the object. Until then, "not found" may only mean "not yet". */
export const neverSeen = slot("never_seen_v1", v.literal(true));

/** Null if the object is gone. */
export async function refreshObject(
  type: ObjectType,
  whatItMade: WhatItMade,
  stored: Values,
  reading: Reading<Schema>,
): Promise<Partial<Values> | null> {
  const { api, privateState } = reading;
  const lacksParent = type.locate && listScope(type).some((name) => stored[name] === null);
  const parents = lacksParent ? await type.locate?.(textIn(stored, "id") ?? "", api) : {};
  if (!parents) return null;
  const prior = { ...stored, ...withoutUndefined(parents) };

  const id = await resolveStored(type, whatItMade, prior, reading);
  if (id === null) return null;
  if (id === STILL_RUNNING) {
    reading.warn(
      `The ${labelOf(type, prior)} is still being created`,
      `Its ${textIn(prior, "id")?.replace(":", " ")} has not ended, so the entry stays in state. An apply waits for it.`,
    );
    return prior;
  }

  const store = openStore(type, prior);
  const isNew = isPendingCreate(prior) || privateState.get(neverSeen);
  const [first, more] = await Promise.all([store.refresh(api, id), readMore(type, id, prior, reading)]);
  const found =
    first ?? (isNew ? await awaitFirstSight(store, id, api) : null) ?? (await confirmAbsence(type, store, id, api));
  if (found === null) return null;
  if (found === DISPUTED) {
    reading.warn(
      `The ${labelOf(type, prior)} cannot be read, but is still listed`,
      `The platform answers "not found" for ${id}, yet has it in its list. It stays in state until the two agree.`,
    );
    return type.key ? prior : { ...prior, id };
  }
  privateState.set(neverSeen, undefined);
  return {
    ...parents,
    ...toState(type, found, prior, reading),
    ...(first ? more : await readMore(type, id, prior, reading)),
  };
}

/** Undefined if a new object has not come to show in reads. */
export const awaitFirstSight = (store: Store, id: string, api: Api) =>
  awaitReads(api, async (bounded) => (await store.find(bounded, id)) ?? undefined);
