// A 404 may come from a replica that lags or a service that restarts, so two sources must agree that an object is gone.

import { type Api, readTwice } from "../../api/api";
import { ApiError, factsOf, nullIfGone } from "../../api/api-error";
import { sameId } from "../../api/ids";
import type { Schema, Values } from "../../framework";
import { sleep } from "../../runtime/abort";
import type { Reading } from "../declare/contexts";
import { type AnyObject, keyOf, type ObjectType } from "../declare/object-type";
import { importCommands, labelOf } from "../provider/explain";
import { canTellSuccessor, generationOf, madeBeforeOurs } from "./judge";
import { openStore, type Store } from "./store";

/** Too short to notice after a real deletion. */
const SECOND_READ_AFTER_MS = 250;

/** Reads say that it is gone, and the list that it is there. */
export const DISPUTED = Symbol("disputed");

/** A list that is also how the object is read is no second source. */
const hasSeparateList = (type: ObjectType, store: Store) => store.canList && type.list?.use !== "read";

/** Asks a second source about an object that one read did not find. Null if that agrees. */
export async function confirmAbsence(
  type: ObjectType,
  store: Store,
  id: string,
  api: Api,
): Promise<AnyObject | null | typeof DISPUTED> {
  const rows = hasSeparateList(type, store) ? await store.listOnce(api).catch(() => null) : null;
  const isListed = rows?.some((row) => sameId(row.id, id));
  // A list may be cut short unnoticed, so the object is read again in any case: at once if the list lacks it.
  // A key has more spellings than its row shows, so a list that lacks one proves nothing.
  if (isListed === undefined || (!isListed && type.key)) await sleep(SECOND_READ_AFTER_MS, api.signal).catch(() => {});
  return (await store.find(api, id)) ?? (isListed ? DISPUTED : null);
}

/** Null once two sources agree that the object is gone. */
export async function findConfirmed(type: ObjectType, store: Store, id: string, api: Api): Promise<AnyObject | null> {
  const found = (await store.find(api, id)) ?? (await confirmAbsence(type, store, id, api));
  if (found !== DISPUTED) return found;
  throw new ApiError(`The ${type.noun} ${id} is listed, but cannot be read. Try again.`, { retryable: true });
}

/** After a delete: the object, or null once two reads agree that it is gone. */
export const findAfterDelete = (type: ObjectType, store: Store, id: string, api: Api): Promise<AnyObject | null> =>
  readTwice(() =>
    store.find(api, id).catch(async (error: unknown) => {
      // Some services answer for a deleted object with a gateway's 404, which says nothing. Their list does.
      if (factsOf(error).status !== 404 || !hasSeparateList(type, store)) throw error;
      return (await store.list(api).catch(nullIfGone))?.find((row) => sameId(row.id, id)) ?? null;
    }),
  );

/** For a keyed object: whether its key leads to a later object, which is left alone. */
export async function warnIfKeyIsTaken(type: ObjectType, stored: Values, reading: Reading<Schema>): Promise<boolean> {
  if (!canTellSuccessor(type, stored)) return false;
  const store = openStore(type, { ...stored, id: null, created_at: null });
  const found = await readTwice(() => store.find(reading.api, keyOf(type, stored)));
  const generation = found && generationOf(type, found, stored);
  if (!found || generation === "same") return false;
  if (generation === "earlier") throw madeBeforeOurs(type, found);
  reading.warn(
    `The ${labelOf(type, stored)} is gone, and another has taken its place`,
    `The one that is there now was made later, so it is left alone and is not in state. If it is yours, import it:\n${importCommands(type, reading.typeName, stored, [found])}`,
  );
  return true;
}
