import type { Reply } from "../../api/api";
import { type Api, type Request, readTwice } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { change, waitFor } from "../../api/change";
import { awaitOperation, operationIdOf } from "../../api/operations";
import { asSentence, redact } from "../../api/redact";
import type { Schema, Values } from "../../framework";
import type { ObjectHandle, Writing } from "../declare/contexts";
import { type AnyObject, isBroken, type ObjectType } from "../declare/object-type";
import { findConfirmed } from "../read/absence";
import { awaitFirstSight } from "../read/refresh";
import { openStore } from "../read/store";

export const operationToFollow = ({ operations }: ObjectType, reply: Reply): string | null =>
  operations === "ignored" ? null : operationIdOf(reply);

export const noLongerExists = ({ noun }: ObjectType) =>
  new ApiError(`The ${noun} no longer exists. Plan again to have it recreated.`);

export function failedStatus({ noun, statuses }: ObjectType, found: AnyObject, api: Api): ApiError {
  const reason = redact(statuses?.reason?.(found) ?? "", api.secrets);
  return new ApiError(
    asSentence(`The status of the ${noun} ${found.id} became ${found.status}${reason && `: ${reason}`}`),
  );
}

/** `isNew` is for an object that was just made, and may take a moment to show in reads. */
export function openHandle(
  type: ObjectType,
  known: Values,
  id: string,
  writing: Writing<Schema>,
  isNew = false,
): ObjectHandle<Schema, unknown> & { lastReply(): Reply | null } {
  const { api, limit } = writing;
  const { noun, statuses } = type;
  const store = openStore(type, known);
  const path = store.pathOf(id);
  let mayBeUnseen = isNew;
  let lastReply: Reply | null = null;

  async function get(asking: Api = api): Promise<AnyObject> {
    const first = mayBeUnseen ? await awaitFirstSight(store, id, asking) : undefined;
    mayBeUnseen = false;
    const found = first ?? (await findConfirmed(type, store, id, asking));
    if (!found) throw noLongerExists(type);
    return found;
  }

  /** Gives the operation to follow, if any. */
  async function send(request: Request): Promise<string | null> {
    lastReply = await api.send(request);
    return operationToFollow(type, lastReply);
  }

  function isReady(found: AnyObject): boolean {
    if (isBroken(type, found)) throw failedStatus(type, found, api);
    return statuses?.ready?.includes(found.status ?? "") ?? true;
  }

  return {
    ...{ ...writing, id, path, get },
    lastReply: () => lastReply,
    find: (asking = api) => readTwice(() => store.find(asking, id)),
    waitFor: (what, test, within = limit()) => waitFor(api, within, what, get, test),
    awaitReady: () =>
      waitFor(api, limit(), `the ${noun} to be ${statuses?.ready?.join(" or ") ?? "ready"}`, get, isReady),
    change: ({ send: request, ...work }, within = limit()) =>
      change(api, within, { ...work, read: get, send: typeof request === "object" ? () => send(request) : request }),
    async write(request) {
      const operationId = await send({ path, ...request });
      if (operationId) await awaitOperation(api, operationId, limit());
    },
  };
}
