import * as v from "valibot";
import type { Request } from "../api/api";
import { ApiError } from "../api/api-error";
import { sameId } from "../api/ids";
import { awaitEnd, type Operation, operationError, operationIdOf } from "../api/operations";
import { someText } from "../api/shapes";
import type { ApplyContext, Observed, Stored } from "../framework";
import { importAdvice } from "./explain";
import { type Entry, enterCreate, openLedger } from "./ledger";
import { findLeftover, findLostObject } from "./lost-create";
import { neighbourhood } from "./neighbourhood";
import type { AnyObjectType, Shared, Writing } from "./object-type";
import { pendingId, rememberPending } from "./pending";
import type { PlatformProvider } from "./platform";
import { observeAll, readBack, taggingOf } from "./refresh";
import { desiredTags, recordTagWrite } from "./tags";

export type Applying = ApplyContext<Shared, PlatformProvider> & Writing<Shared>;

/** One create on its way. */
export interface Create {
  readonly type: AnyObjectType;
  readonly wanted: Stored<Shared>;
  readonly entry: Entry;
  readonly context: Applying;
  /** Puts the object into state, where it stays whatever happens next. */
  track(id: string): string;
}

const Made = v.object({ id: someText });

export async function createObject(
  type: AnyObjectType,
  wanted: Stored<Shared>,
  context: Applying,
): Promise<Observed<Shared> | null> {
  const desired = type.tags && desiredTags(new Map(), null, wanted.tags, taggingOf(context));
  const tags = desired?.size ? desired : undefined;
  const creation = await type.create(wanted, tags, context);
  if (type.tags) recordTagWrite(taggingOf(context));

  const request = creation && { method: "POST" as const, path: type.store(wanted).path, ...creation };
  const id = request ? await sendOnce(type, wanted, request, context) : (type.idFor?.(wanted) ?? "");
  context.save({ id });
  await type.completeCreate?.(id, wanted, tags, context);

  const object = await readBack(type, id, wanted, context, "created");
  const mustMatch = type.idFor !== undefined || type.existing === "wanted";
  if (mustMatch && object !== undefined && !(object && type.matches(object, wanted))) {
    throw new ApiError(`The platform accepted the request, but does not show the ${type.noun} as it was asked for.`);
  }
  if (object === null) context.warn(`The new ${type.noun} is not visible yet`, "It is in state all the same.");
  if (!object) return null;
  await type.reviewCreate?.(object, wanted, context);
  return observeAll(type, object, wanted, context);
}

async function sendOnce(type: AnyObjectType, wanted: Stored<Shared>, request: Request, context: Applying) {
  const { api } = context;
  const { ledgers } = context.provider.platform;
  const { name, list } = neighbourhood(type, wanted);
  const ledger = ledgers.get(name) ?? openLedger(api, list);
  ledgers.set(name, ledger);
  const entry = await enterCreate(ledger, api, list, (object) => type.matches(object, wanted));

  const track = (id: string) => {
    entry.close(id);
    if (type.existing === "refused" && entry.older.some((older) => sameId(older.id, id))) {
      context.discard();
      const error = new ApiError(`The platform made nothing, and answered with an older ${type.noun}.`);
      throw withImportAdvice(error, create);
    }
    context.save({ id });
    return id;
  };
  const create: Create = { type, wanted, entry, context, track };
  try {
    return await send(create, request);
  } catch (error) {
    rememberPending(context.privateState, entry);
    throw error;
  } finally {
    entry.leaveOpen();
  }
}

/** A create is never sent twice. Where its answer does not say what it made, the object is looked for. */
async function send(create: Create, request: Request): Promise<string> {
  const { type, wanted, entry, context, track } = create;
  let operationId: string | null;
  let id = type.idFor?.(wanted);
  try {
    const reply = await context.api.send(request);
    operationId = operationIdOf(reply);
    if (operationId === null) id ??= reply.parse(Made).id;
  } catch (error) {
    if (error instanceof ApiError && error.facts.outcomeUnknown) return findLostObject(create, error);
    entry.close(null);
    throw error instanceof ApiError && error.facts.status === 409 ? withImportAdvice(error, create) : error;
  }
  if (operationId === null) return track(id ?? "");

  // From here on, even an error leaves something in state for the next refresh to resolve.
  context.save({ id: pendingId(operationId) });
  return follow(create, operationId, id);
}

async function follow(create: Create, operationId: string, knownId: string | undefined): Promise<string> {
  const { type, wanted, entry, context, track } = create;
  let operation: Operation;
  try {
    operation = await awaitEnd(context.api, operationId, context.limit());
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const store = type.store(wanted);
    const landed = knownId && entry.older.length === 0 && (await store.find(context.api, knownId).catch(() => null));
    if (landed && type.matches(landed, wanted)) {
      context.warn(`The ${type.noun} exists, though its operation was not seen to end`, error.message);
      return track(knownId);
    }
    throw error.with(STILL_TRACKED);
  }
  if (operation.status === "failed") {
    return findLeftover(create, operationError(context.api, operation), operation.resourceId);
  }
  const id = knownId ?? operation.resourceId;
  if (operation.status === "completed" && id) return track(id);
  const cause =
    operation.status === "completed"
      ? new ApiError("The operation completed without naming what it made.")
      : operationError(context.api, operation);
  return findLostObject(create, cause, { hasOperation: true });
}

const STILL_TRACKED =
  "\n\nThe operation is in state, so nothing is lost: the next plan finds out what it made. Terraform marks the entry as tainted and will replace it; to keep what was made, run terraform untaint once the operation has ended.";

function withImportAdvice(error: ApiError, { type, wanted, entry, context }: Create): ApiError {
  if (entry.older.length === 0) return error;
  const advice = importAdvice(type, context.typeName, wanted, entry.older);
  return error.with(`\n\nSuch a ${type.noun} exists already. To manage it here, import it:\n${advice}`);
}
