import type { Reply, Request } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { shortLimit } from "../../api/poll";
import type { Schema, Values } from "../../framework";
import { messageOf } from "../../runtime/errors";
import { fillPath, requestField } from "../codec/fields";
import { valueToSend, wholeBody } from "../codec/request-body";
import type { BoundAttribute } from "../declare/attributes";
import type { Applying, ObjectHandle } from "../declare/contexts";
import type { Creation } from "../declare/declaration";
import { type AnyObject, isPutWhole, type ObjectType } from "../declare/object-type";
import { labelOf } from "../provider/explain";
import { findInReply } from "../read/bulk";
import { toState } from "../read/observe";
import { neverSeen } from "../read/refresh";
import { openStore } from "../read/store";
import { desiredTags, recordTagWrite, taggingOf, tagsIn } from "../tags/tags";
import type { Create } from "../tracking/evidence";
import { openHandle } from "./handle";
import { readBack, type Written } from "./read-back";

export interface Made {
  /** The object's ID, or its key. It is in state by now. */
  readonly id: string;
  readonly reply: Reply | null;
  /** The values that only that reply has. */
  readonly returnedOnce?: Partial<Values>;
}

/** Gives the request, or null if the object that has the key is to be taken over. */
export type Prepare = (existing: AnyObject | null) => Promise<Request | null>;

/** A kind's way to send a create and put its object into state. */
export type Make = (create: Create, prepare: Prepare) => Promise<Made>;

/** Null means made but not read back. */
export async function createObject(type: ObjectType, make: Make, input: Values, context: Applying) {
  const desired = type.tags && desiredTags(new Map(), null, tagsIn(input.tags), taggingOf(context));
  const tags = desired?.size ? desired : undefined;
  if (type.tags) recordTagWrite(taggingOf(context));

  const body = wholeBody(type.attributes, input);
  if (type.tags) body[type.tags.createField ?? type.tags.field ?? "tags"] = tags;
  const path = fillPath(type.createPath ?? type.path, input);
  const request = { method: isPutWhole(type) ? "PUT" : "POST", path, body } as const;
  let creation: Creation | null | undefined;
  const { id, reply, returnedOnce } = await make({ type, wanted: input, tags, context }, async (existing) => {
    creation = type.create ? await type.create(input, { ...context, request, tags, existing }) : {};
    return creation && { ...request, ...creation };
  }).finally(() => context.privateState.set(neverSeen, true));

  const handle = openHandle(type, input, id, context, true);
  const isSent = ([name, attribute]: [string, BoundAttribute]) =>
    requestField(name, attribute) && valueToSend(input, name) !== null;
  const names = Object.entries(type.attributes)
    .filter(isSent)
    .map(([name]) => name);
  let settling: Promise<AnyObject | null> | undefined;
  const answered = findInReply(type, openStore(type, input), context.api, reply, id);
  const settled = () => (settling ??= readNewObject(type, { wanted: input, names, tags, answered }, handle));
  try {
    const [missing] = Object.entries(returnedOnce ?? {}).find(([, value]) => !value) ?? [];
    if (missing)
      throw new ApiError(
        `The platform made the ${type.noun}, but did not give its ${missing}, and will not give it later.`,
      );
    await type.completeCreate?.({ ...handle, input, tags, reply, settled, save: context.save });
    const found = await settled();
    if (found && found !== answered) context.privateState.set(neverSeen, undefined);
    return found && toState(type, found, { ...input, tags_all: tags ?? null }, context);
  } catch (error) {
    if (!creation?.neverTaint) throw error instanceof ApiError ? error.with(inState(id)) : error;
    context.warn(
      `The ${labelOf(type, input)} exists, but was not finished`,
      `${messageOf(error)}\n\nIt is in state as ${id}, and is kept. The next plan shows what remains to be done.`,
    );
    return null;
  }
}

const inState = (id: string) =>
  `\n\n${id || "It"} is in state. Terraform marks it as tainted, and the next apply replaces it; to keep it, run terraform untaint.`;

/** If only this read fails, the create still stands. */
async function readNewObject(type: ObjectType, written: Written, handle: ObjectHandle<Schema, unknown>) {
  const { id, limit, warn } = handle;
  const ready = type.statuses && (await handle.awaitReady());
  // An answer with a new ID proves the create. A key gets none, so the object itself must show that it worked.
  const result = await readBack(type, handle, written, type.key && !ready ? limit() : shortLimit(limit()), ready);
  if (result.found) {
    if (result.unmet.length === 0) return result.found;
    throw new ApiError(
      `The platform accepted the request, but does not show the ${type.noun} as it was asked for. It differs in ${result.unmet.join(", ")}.`,
    );
  }
  if (result.error) {
    warn(
      `The ${labelOf(type, written.wanted)} was created, but could not be read back`,
      `${result.error.message}\n\nIt is in state as ${id}. The next plan fills in what the platform decides.`,
    );
  } else if (type.key)
    throw new ApiError(
      `The platform accepted the request, but does not show the ${type.noun} with its ${written.names.join(", ") || "settings"}.`,
    );
  else warn(`The new ${type.noun} is not visible yet`, `It is in state as ${id} all the same.`);
  return ready ?? null;
}
