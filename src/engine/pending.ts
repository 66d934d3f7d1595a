import * as v from "valibot";
import { ApiError } from "../api/api-error";
import { idKey } from "../api/ids";
import { awaitEnd, findOperation, hasEnded } from "../api/operations";
import { type PrivateState, type Stored, slot } from "../framework";
import { importAdvice } from "./explain";
import type { Entry } from "./ledger";
import { isBroken, neighbourhood } from "./neighbourhood";
import type { AnyObjectType, Reading, Shared, Writing } from "./object-type";

/**
 * A create that has no ID yet is stored with its operation in place of one. That is in `id`, not in private
 * state, because Terraform does not hand a tainted object's private state to its delete.
 */
const PREFIX = "operation:";
/** Stands for a create that got no answer, when looking for its object failed as well. */
export const UNANSWERED = PREFIX;

const pending = slot("pending_create_v1", v.object({ notBefore: v.number(), foreign: v.array(v.string()) }));

export const pendingId = (operationId: string) => PREFIX + operationId;
export const pendingOperation = (id: string | null) => (id?.startsWith(PREFIX) ? id.slice(PREFIX.length) : undefined);

export const rememberPending = (privateState: PrivateState, { notBefore, foreign }: Entry) =>
  privateState.set(pending, { notBefore, foreign: [...foreign] });
export const forgetPending = (privateState: PrivateState) => privateState.set(pending, undefined);

export const STILL_RUNNING = Symbol("still running");

/** The ID of the object that state stands for, or null if its create turns out to have made nothing. */
export async function resolveId(
  type: AnyObjectType,
  stored: Stored<Shared>,
  { api, privateState, typeName }: Reading<Shared>,
): Promise<string | null | typeof STILL_RUNNING> {
  const operationId = pendingOperation(stored.id);
  if (operationId === undefined) return stored.id ?? type.idFor?.(stored) ?? null;

  const operation = stored.id === UNANSWERED ? null : await findOperation(api, operationId);
  if (operation && !hasEnded(operation)) return STILL_RUNNING;
  const status = operation?.status;
  if (type.idFor && status === "failed") return null;

  const { notBefore = 0, foreign = [] } = privateState.get(pending) ?? {};
  const named = operation && (type.idFor?.(stored) ?? operation.resourceId);
  if (named && foreign.includes(idKey(named))) return null;
  if (named && (status === "completed" || (await type.store(stored).find(api, named)))) return named;

  const candidates = (await neighbourhood(type, stored).list(api)).filter(
    (object) =>
      type.matches(object, stored) && !foreign.includes(idKey(object.id)) && (status !== "failed" || isBroken(object)),
  );
  const [only, ...others] = candidates;
  if (!only) return null;
  // Only these two endings show that there is an object to find. After any other, a match may be a later twin.
  const madeOne = status === "completed" || status === "failed";
  const isNew = notBefore > 0 && Date.parse(only.createdAt ?? "") >= notBefore;
  if (madeOne && isNew && others.length === 0 && !type.neverAdopt) return only.id;
  throw new ApiError(
    `Its create never said what it made. Remove the entry with terraform state rm, then import the one of these that is yours, if any:\n${importAdvice(type, typeName, stored, candidates)}`,
  );
}

/** Like `resolveId`, but a create that is still running is waited for. */
export async function awaitId(
  type: AnyObjectType,
  stored: Stored<Shared>,
  context: Writing<Shared>,
): Promise<string | null> {
  for (;;) {
    const id = await resolveId(type, stored, context);
    if (id !== STILL_RUNNING) return id;
    await awaitEnd(context.api, pendingOperation(stored.id) ?? "", context.limit());
  }
}
