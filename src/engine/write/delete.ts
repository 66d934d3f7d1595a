import type { Api, Request } from "../../api/api";
import { ApiError, factsOf, isGone } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { findOperation, hasEnded, operationError } from "../../api/operations";
import { type Limit, pollUntil, shortLimit } from "../../api/poll";
import type { Schema, Values } from "../../framework";
import type { ObjectHandle, Writing } from "../declare/contexts";
import { type AnyObject, isBroken, type ObjectType } from "../declare/object-type";
import { findAfterDelete, warnIfKeyIsTaken } from "../read/absence";
import { findRecent } from "../read/bulk";
import { openStore, type Store } from "../read/store";
import { madeInThisRun } from "../tracking/claim";
import { noteDeleted } from "../tracking/tracker";
import { failedStatus, openHandle, operationToFollow } from "./handle";
import { deletesOf, type Unconfirmed } from "./other-deletes";

/** How often a DELETE is sent while it gets "not found" for an object that reads still show. */
const TRIES = 3;

type Deleting = ObjectHandle<Schema, unknown> & Unconfirmed & { readonly store: Store };

export async function deleteObject(type: ObjectType, id: string, prior: Values, writing: Writing<Schema>) {
  // Under create_before_destroy the key leads to the new object by now.
  if (type.key && madeInThisRun({ type, wanted: prior, context: writing })) return;
  const store = openStore(type, prior);
  if (!findRecent(store, writing.api, id) && (await warnIfKeyIsTaken(type, prior, writing))) return;
  const handle = openHandle(type, prior, id, writing);
  const deleting = { ...handle, type, prior, store };
  const remove = (request?: Partial<Request>) =>
    removeObject(deleting, { method: "DELETE", path: handle.path, ...request });
  const awaitGone = () => awaitDeletion(deleting, null, handle.limit());
  await (type.delete?.({ ...handle, prior, remove, awaitGone }) ?? remove());
  noteDeleted(type, prior, id, writing);
}

async function removeObject(deleting: Deleting, request: Request, triesLeft = TRIES): Promise<void> {
  const { type, api, limit } = deleting;
  let operationId: string | null;
  try {
    const reply = await api.send(request);
    operationId = operationToFollow(type, reply);
    if (reply.status !== 202 && confirmLater(deleting)) return;
  } catch (error) {
    if (!(error instanceof ApiError) || api.signal.aborted) throw error;
    if (isGone(error) && triesLeft > 1) {
      const isThere = await findAfterDelete(type, deleting.store, deleting.id, api);
      return isThere ? removeObject(deleting, request, triesLeft - 1) : undefined;
    }
    if (!isGone(error) && !error.facts.outcomeUnknown) throw error;
    // A conflict after a lost answer is most likely with our own first try, which is then at work.
    const patience = error.facts.status === 409 ? limit() : shortLimit(limit());
    return awaitDeletion(deleting, null, patience).catch((later: unknown) => {
      throw factsOf(later).timedOut ? error.with(`The ${type.noun} is still there, and stays in state.`) : later;
    });
  }
  return awaitDeletion(deleting, operationId, limit());
}

/** In bulk, the platform's word is taken for now, and one read of the list confirms all such deletes at the end. */
function confirmLater({ type, typeName, prior, id, store, api, provider }: Deleting): boolean {
  const list = store.parentList(api);
  if (!list.isInBulk()) return false;
  list.deleted.add(idKey(id));
  deletesOf(provider).unconfirmed.push({ type, typeName, prior, id });
  return true;
}

async function awaitDeletion(deleting: Deleting, operationId: string | null, limit: Limit) {
  const { type, store, id, api } = deleting;
  let completed = false;
  let last: AnyObject | null = null;
  let wasSound = false;

  async function hasGone(asking: Api): Promise<boolean> {
    last = await findAfterDelete(type, store, id, asking);
    if (last === null) return true;
    // An object that was broken before the delete may stay so until it is gone. One that breaks now will not go.
    if (!isBroken(type, last)) wasSound = true;
    else if (wasSound && type.statuses) throw failedStatus(type, last, api).with("It stays in state.");
    return false;
  }

  const describe = () =>
    operationId && !completed
      ? `Operation ${operationId} was not seen to end. The ${type.noun} stays in state.`
      : `The ${type.noun} was still there${last?.status ? `, with the status ${last.status}` : ""}: the platform accepted the request, but does not show its effect. It stays in state.`;

  async function look(bounded: Api): Promise<true | undefined> {
    const operation = operationId === null || completed ? null : await findOperation(bounded, operationId);
    completed ||= operation?.status === "completed";
    if (operation && !hasEnded(operation)) return undefined;
    // A completed operation is no proof: the platform may remove the object later, or not at all.
    if ((completed && confirmLater(deleting)) || (await hasGone(bounded))) return true;
    if (!operation || completed || !hasEnded(operation)) return undefined;
    throw operationError(api, operation).with("", { outcomeUnknown: false });
  }

  const unannounced = operationId === null && !type.timeouts ? true : undefined;
  await pollUntil(api, limit, { look, describe, unannounced }).catch(async (error: unknown) => {
    // The operation may be stuck or unreadable, though its work is done.
    const isWorthALastLook = operationId !== null && !api.signal.aborted && error instanceof ApiError;
    if (!(isWorthALastLook && (await hasGone(api).catch(() => false)))) throw error;
  });
}
