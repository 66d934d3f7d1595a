import * as v from "valibot";
import { factsOf } from "../api/api-error";
import { briefly, pollUntil } from "../api/poll";
import { type Schema, slot, type Values } from "../framework";
import { confirmAbsence, DISPUTED } from "./absence";
import { isUnfinishedCreate, resolveStored, STILL_RUNNING } from "./create-tracking";
import type { Reading } from "./declaration";
import { labelOf } from "./explain";
import { textIn, withoutUndefined } from "./fields";
import type { AnyFound, ObjectType } from "./object-type";
import { toState } from "./observe";
import { listScope, openStore, type Store } from "./store";

/** Set from a create until a read has shown the object. Until then, "not found" may only mean "not yet". */
export const neverSeen = slot("never_seen_v1", v.literal(true));

/** Null if the object is gone. */
export async function refreshObject(
  type: ObjectType,
  stored: Values,
  reading: Reading<Schema>,
): Promise<Partial<Values> | null> {
  const { api, privateState } = reading;
  const lacksParent = type.locate && listScope(type).some((name) => stored[name] === null);
  const parents = lacksParent ? await type.locate?.(textIn(stored, "id") ?? "", api) : {};
  if (!parents) return null;
  const prior = { ...stored, ...withoutUndefined(parents) };

  const id = await resolveStored(type, prior, reading);
  if (id === null) return null;
  if (id === STILL_RUNNING) {
    reading.warn(
      `The ${labelOf(type, prior)} is still being created`,
      `Its ${textIn(prior, "id")?.replace(":", " ")} has not ended, so the entry stays in state. An apply waits for it.`,
    );
    return prior;
  }

  const store = openStore(type, prior);
  const isNew = isUnfinishedCreate(prior) || privateState.get(neverSeen);
  const readMore = () => type.readMore?.(store.pathOf(id), prior, reading);
  const [first, more] = await Promise.all([store.refresh(api, id), readMore()]);
  const found =
    first ?? (isNew ? await awaitFirstSight(store, id, reading) : null) ?? (await confirmAbsence(type, store, id, api));
  if (found === null) return null;
  if (found === DISPUTED) {
    reading.warn(
      `The ${labelOf(type, prior)} cannot be read, but is still listed`,
      `The platform answers "not found" for ${id}, yet has it in its list. It stays in state until the two agree.`,
    );
    return type.key ? prior : { ...prior, id };
  }
  privateState.set(neverSeen, undefined);
  return { ...parents, ...toState(type, found, prior, reading), ...(first ? more : await readMore()) };
}

function awaitFirstSight(store: Store, id: string, { api }: Reading<Schema>): Promise<AnyFound | null> {
  const look = async (bounded: typeof api) => (await store.find(bounded, id)) ?? undefined;
  return pollUntil(api, briefly(), { look, describe: () => "", unannounced: true }).catch((error: unknown) => {
    if (factsOf(error).timedOut) return null;
    throw error;
  });
}
