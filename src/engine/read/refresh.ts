import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { awaitReads } from "../../api/poll";
import { type Schema, slot, type Values } from "../../framework";
import { textIn, withoutUndefined } from "../codec/fields";
import type { Reading } from "../declare/contexts";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { labelOf } from "../provider/explain";
import { resolveStored, STILL_RUNNING, type WhatItMade } from "../tracking/pending";
import { isPendingCreate } from "../tracking/pending-id";
import { confirmAbsence, DISPUTED, warnIfKeyIsTaken } from "./absence";
import { OtherType } from "./judge";
import { readMore, toState } from "./observe";
import { listScope, openStore, type Store } from "./store";
import { askUnprovenList } from "./unproven-list";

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
  const listed = isNew || reading.importing ? undefined : await askUnprovenList(type, store, id, prior, reading);
  if (listed?.isUnchanged) return prior;
  const refreshing = store.refresh(api, id);
  const tryMore = (of: AnyObject | typeof refreshing) =>
    readMore(type, id, of, prior, reading).catch((error: unknown) => {
      if (!(error instanceof ApiError) || error instanceof OtherType || api.signal.aborted) throw error;
      return error;
    });
  const [first, early] = await Promise.all([refreshing, tryMore(refreshing)]);
  listed?.compareWith(first);
  const found =
    first ?? (isNew ? await awaitFirstSight(store, id, api) : null) ?? (await confirmAbsence(type, store, id, api));
  if (found === null) {
    if (!reading.importing) await warnIfKeyIsTaken(type, prior, reading);
    return null;
  }
  if (found === DISPUTED) {
    reading.warn(
      `The ${labelOf(type, prior)} cannot be read, but is still listed`,
      `The platform answers "not found" for ${id}, yet has it in its list. It stays in state until the two agree.`,
    );
    return type.key ? prior : { ...prior, id };
  }
  privateState.set(neverSeen, undefined);
  if (reading.importing) warnOfLostSecrets(type, found, reading);
  const state = { ...parents, ...toState(type, found, prior, reading) };
  const more = first ? early : await tryMore(found);
  if (!(more instanceof ApiError)) return { ...state, ...more };
  reading.warn(
    `Part of the ${labelOf(type, prior)} cannot be read just now`,
    `${more.message}\n\nWhat that request shows keeps its stored value, so a change that was made elsewhere does not show.`,
  );
  return state;
}

function warnOfLostSecrets({ noun, attributes }: ObjectType, { name, id }: AnyObject, { warn }: Reading<Schema>): void {
  for (const [secret] of Object.entries(attributes).filter(([, { returnedOnce }]) => returnedOnce)) {
    warn(
      `${secret} of the imported ${noun} ${JSON.stringify(name ?? id)} is null from now on`,
      `The platform gives it only once, when it makes the ${noun}. Whatever refers to ${secret} gets null at the next apply, and loses the value that it has. Give those their value in another way first, or apply with -replace for a new ${noun}.`,
    );
  }
}

/** Undefined if a new object has not come to show in reads. */
export const awaitFirstSight = (store: Store, id: string, api: Api) =>
  awaitReads(api, async (bounded) => (await store.find(bounded, id)) ?? undefined);
