import * as v from "valibot";
import type { Reply, Request } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { awaitEnd, type Operation, operationError, operationIdOf } from "../../api/operations";
import { parsePart, textOrNull } from "../../api/shapes";
import { sleep } from "../../runtime/abort";
import { fieldIn, isJsonObject, requestField } from "../fields";
import { withLock } from "../locks";
import { type AnyFound, keyOf, type ObjectType } from "../object-type";
import { attributeReader, shapeFrom } from "../read-reply";
import { type Attempt, beginAttempt, CLOCK_TOLERANCE_MS, type Create } from "./attempt";
import { claim, existsAlready, refuseConcurrent, refuseExisting, refuseUnlessNew, warnOfOlderTwins } from "./claim";
import { findLeftover, findLostObject, isOwnAtKey } from "./search";
import { pendingId, rememberPending } from "./stored-entry";
import { trackerFor } from "./tracker";

export interface TrackedCreate extends Create {
  /** Gives the request, or null if the keyed object that exists is to be taken over. */
  prepare(existing: AnyFound | undefined): Promise<Request | null>;
}

interface Made {
  /** The object's ID, or its key. It is in state by now. */
  readonly id: string;
  readonly reply: Reply | null;
}

/** Sends a create once, and finds out what it made. */
export function trackCreate(create: TrackedCreate): Promise<Made> {
  const { type, wanted, context } = create;
  if (!type.uniqueBy) return prepareAndSend(create);
  // Twins go one after the other, so that the second finds the first one's object.
  const values = type.uniqueBy.map((name) => idKey(String(wanted[name])));
  return withLock(`${type.noun} ${values.join(" ")}`, context, () => prepareAndSend(create));
}

async function prepareAndSend(create: TrackedCreate): Promise<Made> {
  const { type, wanted, context } = create;
  const { api } = context;
  const tracker = trackerFor(type, wanted, context);
  const snapshot = await tracker.snapshot(api, Boolean(type.key || type.uniqueBy));
  const [existing] = type.key ? (snapshot?.objects.values() ?? []) : [];
  const request = await create.prepare(existing);

  if (type.key && request?.method === "PUT" && !type.overwrites) {
    if (existing) throw new ApiError(`Creating it would overwrite what is there.${existsAlready(create, [existing])}`);
    // This throws the reason why the first look failed, if it still does.
    if (!snapshot && (await tracker.list(api)).length > 0) return prepareAndSend(create);
  }
  let notBefore = api.connection.serverTime() - CLOCK_TOLERANCE_MS;
  if (type.uniqueBy) {
    refuseConcurrent(create, tracker);
    await refuseExisting(create, tracker, snapshot);
    if (!snapshot) {
      // Only timestamps can then tell a new object from an older one. After this pause, even whole seconds do.
      notBefore = api.connection.serverTime() + 1000;
      await sleep(CLOCK_TOLERANCE_MS, api.signal).catch(() => {});
    }
  }

  const attempt = beginAttempt(create, tracker, snapshot, notBefore);
  try {
    return request ? await send(attempt, request) : { id: claim(attempt, keyOf(type, wanted)), reply: null };
  } catch (error) {
    rememberPending(context.privateState, attempt);
    throw error;
  } finally {
    attempt.leaveOpen();
  }
}

async function send(attempt: Attempt, request: Request): Promise<Made> {
  const { type, context, older } = attempt;
  let reply: Reply | undefined;
  let told: ReturnType<typeof readReply>;
  try {
    reply = await context.api.send(request);
    told = readReply(attempt, reply);
  } catch (error) {
    if (error instanceof ApiError && error.facts.outcomeUnknown) {
      warnOfOlderTwins(attempt);
      if (reply && error.facts.unreadableField) saveSecretWithoutId(attempt, reply, error);
      return { id: await findLostObject(attempt, error), reply: null };
    }
    attempt.close(null);
    const isConflict = error instanceof ApiError && error.facts.status === 409;
    throw isConflict && older.length > 0 ? error.with(existsAlready(attempt, older)) : error;
  }

  const { id, operationId, returnedOnce } = told;
  try {
    if (id !== null && !type.key) {
      await accept(attempt, id, told);
      context.save(returnedOnce);
      if (operationId) await followKnown(attempt, id, operationId);
      return { id, reply };
    }
    if (operationId) {
      // From here on, even an error leaves something in state for the next refresh to resolve.
      context.save({ ...returnedOnce, id: pendingId(operationId) });
      return { id: await follow(attempt, operationId), reply };
    }
    if (id === null) {
      const cause = new ApiError(
        "The platform accepted the request, and named neither an operation nor the new object.",
      );
      return { id: await findLostObject(attempt, cause, { accepted: true }), reply };
    }
    claim(attempt, id);
    context.save(returnedOnce);
    return { id, reply };
  } finally {
    warnOfOlderTwins(attempt);
  }
}

function openReply({ route, attributes }: ObjectType, reply: Reply) {
  const json = reply.isEmpty ? {} : reply.parse(v.unknown());
  const inner = (route.createReplyKey && fieldIn(json, route.createReplyKey)) ?? json;
  const whole = { ...(isJsonObject(inner) && inner), ...(isJsonObject(json) && json) };
  const once = Object.entries(attributes).filter(([, { returnedOnce }]) => returnedOnce);
  return { inner, whole, returnedOnce: parsePart(shapeFrom(attributeReader(Object.fromEntries(once))), whole) };
}

/** A secret cannot be read again, so it is kept even from a reply that is of no other use. Throws if there is one. */
function saveSecretWithoutId({ type, context }: Attempt, reply: Reply, cause: ApiError): void {
  const { returnedOnce } = openReply(type, reply);
  if (type.key || !Object.values(returnedOnce).some(Boolean)) return;
  context.save({ ...returnedOnce, id: "" });
  throw cause.with(
    `\n\nThe platform made the ${type.noun} and gave its secret, which is in state without an ID. Note the secret, find the ID in the portal, take the entry out with terraform state rm, and import it.`,
  );
}

/** A reply that should have the object and does not counts as a lost answer. */
function readReply({ type, wanted }: Attempt, reply: Reply) {
  const { route, attributes, shape } = type;
  const operationId = route.ignoreOperations ? null : operationIdOf(reply);
  const { inner, whole, returnedOnce } = openReply(type, reply);

  function objectInReply(): AnyFound | undefined {
    if (reply.status !== 202) return parsePart(shape, inner);
    // The ID in a 202 may be that of the request, so it only counts beside one of our arguments.
    const parsed = v.safeParse(shape, inner);
    const echoes = (name: string) =>
      parsed.success && parsed.output.shown[name] != null && parsed.output.shown[name] === wanted[name];
    const isObject = Object.entries(attributes).some(
      ([name, attribute]) => requestField(name, attribute) && echoes(name),
    );
    return parsed.success && isObject ? parsed.output : undefined;
  }
  if (type.key) return { id: keyOf(type, wanted), operationId, returnedOnce };
  const object = objectInReply();
  const resourceId = route.idInOperation ? parsePart(v.object({ resourceId: textOrNull }), whole).resourceId : null;
  return { id: object?.id ?? resourceId, object, operationId, returnedOnce };
}

async function accept(
  attempt: Attempt,
  id: string,
  answer: { operation?: Operation; object?: AnyFound },
): Promise<string> {
  if (attempt.type.uniqueBy && !attempt.isTaken(id)) await refuseUnlessNew(attempt, id, answer);
  return claim(attempt, id);
}

/** The object is in state already, so the operation only says whether it was finished. */
async function followKnown({ type, context }: Attempt, id: string, operationId: string): Promise<void> {
  const inState = `\n\nThe ${type.noun} ${id} is in state. Terraform marks it as tainted and will replace it, unless the next plan finds it gone; to keep it, run terraform untaint.`;
  const operation = await awaitEnd(context.api, operationId, context.limit()).catch((error: unknown) => {
    throw error instanceof ApiError ? error.with(inState) : error;
  });
  if (operation.status !== "completed") throw operationError(context.api, operation).with(inState);
}

async function follow(attempt: Attempt, operationId: string): Promise<string> {
  const { type, wanted, context, older } = attempt;
  const key = type.key && keyOf(type, wanted);
  let operation: Operation;
  try {
    operation = await awaitEnd(context.api, operationId, context.limit());
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (key === undefined || !(await isOwnAtKey(attempt))) throw error.with(STILL_TRACKED);
    context.warn(`The ${type.noun} exists, though its operation was not seen to end`, error.message);
    return claim(attempt, key);
  }
  const { status, resourceId } = operation;
  if (status === "failed") {
    const cause = operationError(context.api, operation);
    return findLeftover(
      attempt,
      type.key && older.length > 0 ? cause.with(existsAlready(attempt, older)) : cause,
      resourceId,
    );
  }
  const id = key ?? resourceId;
  if (status === "completed" && id !== null) return accept(attempt, id, { operation });
  const cause =
    status === "completed"
      ? new ApiError("The operation completed without naming what it made.")
      : operationError(context.api, operation);
  return findLostObject(attempt, cause, { hasOperation: true });
}

const STILL_TRACKED =
  "\n\nThe operation is in state, so nothing is lost: the next plan finds out what it made. Terraform marks the entry as tainted and will replace it; to keep what was made, run terraform untaint once the operation has ended.";
