import * as v from "valibot";
import type { Reply, Request } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { awaitEnd, type Operation, operationError } from "../../api/operations";
import { parsePart, textOrNull } from "../../api/shapes";
import { isJsonObject, requestField } from "../codec/fields";
import { attributeReader, shapeFrom } from "../codec/read-reply";
import type { AnyObject, ObjectType } from "../declare/object-type";
import type { Made } from "../write/create";
import { operationToFollow } from "../write/handle";
import type { Attempt } from "./attempt";
import { claim, existsAlready, refuseUnlessNew, warnOfOlderTwins } from "./claim";
import { STILL_TRACKED } from "./pending";
import { pendingId } from "./pending-id";
import { findLeftover, findLostObject } from "./search";

/** Sends the create of an entity, and follows what the platform answers. */
export async function sendCreate(attempt: Attempt, request: Request): Promise<Made> {
  const { context, older } = attempt;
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
    if (id !== null) {
      await accept(attempt, id, told);
      context.save(returnedOnce);
      if (operationId) await followKnown(attempt, id, operationId);
      return { id, reply, returnedOnce };
    }
    if (operationId) {
      // From here on, even an error leaves something in state for the next refresh to resolve.
      context.save({ ...returnedOnce, id: pendingId(operationId) });
      return { id: await follow(attempt, operationId), reply, returnedOnce };
    }
    const cause = new ApiError("The platform accepted the request, and named neither an operation nor the new object.");
    return { id: await findLostObject(attempt, cause, { accepted: true }), reply };
  } finally {
    warnOfOlderTwins(attempt);
  }
}

/** The reply's fields may stand at its top, or in an object within it. */
function openReply({ attributes }: ObjectType, reply: Reply) {
  const json = reply.isEmpty ? {} : reply.parse(v.unknown());
  const within = isJsonObject(json) ? Object.values(json).filter(isJsonObject) : [];
  const whole = Object.assign({}, ...within, isJsonObject(json) && json);
  const once = Object.entries(attributes).filter(([, { returnedOnce }]) => returnedOnce);
  return { json, within, whole, returnedOnce: parsePart(shapeFrom(attributeReader(Object.fromEntries(once))), whole) };
}

/** A secret cannot be read again, so it is kept even from a reply that is of no other use. Throws if there is one. */
function saveSecretWithoutId({ type, context }: Attempt, reply: Reply, cause: ApiError): void {
  const { returnedOnce } = openReply(type, reply);
  if (!Object.values(returnedOnce).some(Boolean)) return;
  context.save({ ...returnedOnce, id: "" });
  throw cause.with(
    `\n\nThe platform made the ${type.noun} and gave its secret, which is in state without an ID. Note the secret, find the ID in the portal, take the entry out with terraform state rm, and import it.`,
  );
}

/** A reply that should have the object and does not counts as a lost answer. */
function readReply({ type, wanted }: Attempt, reply: Reply) {
  const { operations, attributes, shape } = type;
  const operationId = operationToFollow(type, reply);
  const { json, within, whole, returnedOnce } = openReply(type, reply);

  // The ID in a 202 may be that of the request, and an inner one that of a parent. So these need one of our arguments.
  const echoes = ({ shown }: AnyObject) =>
    Object.entries(attributes).some(
      ([name, one]) => requestField(name, one) && shown[name] && shown[name] === wanted[name],
    );
  const parsed = [json, ...within].map((part) => v.safeParse(shape, part)).map((one) => one.success && one.output);
  const [top] = parsed;
  const echoing = parsed.filter((one) => one !== false).find(echoes);
  const object = reply.status === 202 ? echoing : top || echoing || parsePart(shape, json);
  const { resourceId = null } =
    operations === "nameTheObject" ? parsePart(v.object({ resourceId: textOrNull }), whole) : {};
  return { id: object?.id ?? resourceId, object, operationId, returnedOnce };
}

async function accept(
  attempt: Attempt,
  id: string,
  answer: { operation?: Operation; object?: AnyObject },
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
  const { api, limit } = attempt.context;
  const operation = await awaitEnd(api, operationId, limit()).catch((error: unknown) => {
    throw error instanceof ApiError ? error.with(STILL_TRACKED) : error;
  });
  const { status, resourceId } = operation;
  if (status === "failed") return findLeftover(attempt, operationError(api, operation), resourceId);
  if (status !== "completed") return findLostObject(attempt, operationError(api, operation), { hasOperation: true });
  if (resourceId !== null) return accept(attempt, resourceId, { operation });
  const cause = new ApiError("The operation completed without naming what it made.");
  return findLostObject(attempt, cause, { hasOperation: true });
}
