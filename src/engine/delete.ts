import type { Api, Request } from "../api/api";
import { ApiError, factsOf, isGone } from "../api/api-error";
import { findOperation, hasEnded, operationError, operationIdOf } from "../api/operations";
import { briefly, pollUntil } from "../api/poll";
import { Failure, type Schema, type Values } from "../framework";
import { findAfterDelete } from "./absence";
import { awaitStored, noteDeleted } from "./create-tracking";
import type { Target, Writing } from "./declaration";
import type { ObjectType } from "./object-type";
import { openStore, type Store } from "./store";
import { openTarget } from "./target";

/** How often a DELETE is sent while it gets "not found" for an object that reads still show. */
const TRIES = 3;

export async function deleteObject(type: ObjectType, prior: Values, writing: Writing<Schema>): Promise<void> {
  const id = await awaitStored(type, prior, writing);
  if (id === null) return;
  const objection = type.refuseDelete?.(prior);
  if (objection) throw new Failure(objection.summary, objection.detail);

  const target = openTarget(type, prior, id, writing);
  const remove = (request: Partial<Request> = {}) =>
    removeObject(type, openStore(type, prior), target, {
      method: "DELETE",
      path: target.path,
      headers: type.route.headers,
      ...request,
    });
  await (type.delete ? type.delete({ ...target, prior, remove }) : remove());
  noteDeleted(type, prior, id, writing);
}

async function removeObject(type: ObjectType, store: Store, target: Target<Schema, unknown>, request: Request) {
  const { api, id, limit } = target;
  let operationId: string | null = null;
  let doubt: ApiError | undefined;
  for (let tries = 1; ; tries++) {
    try {
      const reply = await api.send(request);
      operationId = type.route.ignoreOperations ? null : operationIdOf(reply);
      doubt = undefined;
      break;
    } catch (error) {
      if (!(error instanceof ApiError) || api.signal.aborted) throw error;
      doubt = error;
      if (!isGone(error) && !error.facts.outcomeUnknown) throw error;
      if (!isGone(error) || tries === TRIES) break;
      if (!(await store.find(api, id))) return;
    }
  }

  // A conflict after a lost answer is most likely with our own first try, which is then at work.
  const isUnderWay = !doubt || doubt.facts.status === 409;
  let status: string | null = null;
  const hasGone = async (asking: Api) => {
    const found = await findAfterDelete(store, id, asking);
    status = found?.status ?? null;
    return found === null;
  };
  const trustsOperation = !(type.waitUntilGone || type.statuses || type.key);
  let completed = false;
  try {
    await pollUntil(api, isUnderWay ? limit() : briefly(limit()), {
      unannounced: operationId === null && !type.timeouts ? true : undefined,
      describe: () =>
        operationId && !completed && trustsOperation
          ? `Operation ${operationId} was not seen to end. The ${type.noun} stays in state.`
          : `The ${type.noun} was still there${status ? `, with the status ${status}` : ""}: the platform accepted the request, but does not show its effect. It stays in state.`,
      async look(bounded) {
        const operation = operationId === null || completed ? null : await findOperation(bounded, operationId);
        completed ||= operation?.status === "completed";
        if (completed && trustsOperation) return true;
        if (operation && !hasEnded(operation) && !type.waitUntilGone) return undefined;
        if (await hasGone(bounded)) return true;
        if (!operation || completed || !hasEnded(operation)) return undefined;
        throw operationError(api, operation).with("", { outcomeUnknown: false });
      },
    });
  } catch (error) {
    // The operation may be stuck or unreadable, though its work is done.
    const isWorthALastLook = operationId !== null && !api.signal.aborted && error instanceof ApiError;
    if (isWorthALastLook && (await hasGone(api).catch(() => false))) return;
    throw doubt && factsOf(error).timedOut ? doubt.with(`The ${type.noun} is still there, and stays in state.`) : error;
  }
}
