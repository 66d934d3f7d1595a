// State that stands for a create whose object is not known yet.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { awaitEnd, findOperation, hasEnded, type Operation } from "../../api/operations";
import { briefly, pollUntil } from "../../api/poll";
import { type PrivateState, type Schema, slot, type Values } from "../../framework";
import type { Reading, Writing } from "../declaration";
import { importCommands } from "../explain";
import { textIn } from "../fields";
import { couldBeFrom } from "../match";
import { type AnyFound, hasSettled, isBroken, keyOf, type ObjectType } from "../object-type";
import { openStore } from "../store";
import { taggingOf, tagsIn } from "../tags";
import { awaitListAfterFailure, beganAt, couldBeLeftover, createdTime, passesCloserLook } from "./evidence";
import { trackerFor } from "./tracker";

/**
 * A create that has no ID yet is stored with its operation in place of one. That is in `id`, not in private
 * state, because Terraform does not hand a tainted object's private state to its delete.
 */
const PREFIX = "operation:";
/** Stands for a create that got no answer, when looking for its object failed as well. */
export const UNANSWERED = PREFIX;

const pending = slot("pending_create_v1", v.object({ notBefore: v.number(), foreign: v.array(v.string()) }));

export const pendingId = (operationId: string) => PREFIX + operationId;
export const isUnfinishedCreate = (stored: Values): boolean => textIn(stored, "id")?.startsWith(PREFIX) === true;
const operationOf = (stored: Values) => textIn(stored, "id")?.slice(PREFIX.length) ?? "";

export const rememberPending = (privateState: PrivateState, known: { notBefore: number; foreign: Set<string> }) =>
  privateState.set(pending, { notBefore: known.notBefore, foreign: [...known.foreign] });

export const STILL_RUNNING = Symbol("still running");

/** The ID or key of the object that state stands for, or null if its create turns out to have made nothing. */
export async function resolveStored(
  type: ObjectType,
  stored: Values,
  reading: Reading<Schema>,
): Promise<string | null | typeof STILL_RUNNING> {
  let id = type.key ? keyOf(type, stored) : (textIn(stored, "id") ?? "");
  if (isUnfinishedCreate(stored)) {
    const operation = stored.id === UNANSWERED ? null : await findOperation(reading.api, operationOf(stored));
    if (operation && !hasEnded(operation)) return STILL_RUNNING;
    const made = await whatItMade(type, stored, operation, reading);
    if (made === null) return null;
    id = made;
  }
  reading.privateState.set(pending, undefined);
  return id;
}

/** Like `resolveStored`, but a create that is still running is waited for. */
export async function awaitStored(type: ObjectType, stored: Values, writing: Writing<Schema>): Promise<string | null> {
  for (;;) {
    const id = await resolveStored(type, stored, writing);
    if (id !== STILL_RUNNING) return id;
    await awaitEnd(writing.api, operationOf(stored), writing.limit());
  }
}

async function whatItMade(
  type: ObjectType,
  stored: Values,
  operation: Operation | null,
  reading: Reading<Schema>,
): Promise<string | null> {
  const status = operation?.status;
  if (type.key && operation?.status === "failed") {
    const found = await openStore(type, stored).find(reading.api, keyOf(type, stored));
    if (found && !type.overwrites && !(createdTime(found) < beganAt(operation))) {
      reading.warn(
        `A failed create may have left the ${type.noun} ${found.id} behind`,
        `Nothing shows that it is this create's, so it is not in state. If it is yours, import it:\n${importCommands(type, reading.typeName, stored, [found])}`,
      );
    }
    return null;
  }
  const remembered = reading.privateState.get(pending);
  const isForeign = (id: string) => remembered?.foreign.includes(idKey(id)) === true;
  const named = operation && (type.key ? keyOf(type, stored) : operation.resourceId);
  if (named != null && isForeign(named) && !type.overwrites) return null;
  if (named != null && status === "completed" && !type.uniqueBy) return named;

  // A delete gets no private state, but the operation knows when it began.
  const began = operation ? beganAt(operation) : Number.NaN;
  const isNew = (found: AnyFound) => createdTime(found) >= (began || (remembered?.notBefore ?? Number.NaN));
  const tags = tagsIn(stored.tags) ?? undefined;
  const matches = (found: AnyFound) => couldBeFrom(type, found, stored, tags) && !isForeign(found.id);
  const sentTags = new Map([...taggingOf(reading).defaults, ...(tags ?? [])]);
  const fitsCloserLook = (found: AnyFound) => passesCloserLook(type, found, stored, sentTags, reading);
  const doubt = (objects: readonly AnyFound[]) =>
    new ApiError(
      `Its create never said what it made. Remove the entry with terraform state rm (which also forgets a deposed object at that address, so note its ID first), then import the one of these that is yours, if any:\n${importCommands(type, reading.typeName, stored, objects)}`,
    );

  const mayYetAppear =
    status === "completed" || reading.api.connection.serverTime() - (remembered?.notBefore ?? 0) < briefly().ms;
  const [object] =
    named == null
      ? []
      : await lookUntilFound(reading.api, status === "completed", async (api) =>
          [(await openStore(type, stored).find(api, named)) ?? []].flat(),
        );
  if (object) {
    if (createdTime(object) < began) return null;
    // Anyone can have taken a key. With `uniqueBy`, the platform may have answered with an object that it had already.
    const mayBeForeign = Boolean(type.key || type.uniqueBy);
    const fits = matches(object) && (!type.uniqueBy || isNew(object));
    if (fits && (!mayBeForeign || (await fitsCloserLook(object)))) return object.id;
    throw doubt([object]);
  }
  if (named != null && (status === "completed" || type.key)) return null;

  const tracker = trackerFor(type, stored, reading);
  if (!tracker.canList) throw doubt([]);
  const listMatches = async (api: Api) => (await tracker.list(api, stored)).filter(matches);
  async function listLeftovers() {
    await awaitListAfterFailure(reading.api, reading.api.connection.serverTime() - began - 1000, async (api) => {
      const all = await listMatches(api);
      const leftovers = all.filter((found) => couldBeLeftover(type, found)).length;
      return { leftovers, unfinished: all.filter((found) => !hasSettled(type, found)).length };
    });
    const look = async (api: Api) => (await listMatches(api)).filter((found) => couldBeLeftover(type, found));
    return lookUntilFound(reading.api, false, look);
  }
  const searching = status === "failed" ? listLeftovers() : lookUntilFound(reading.api, mayYetAppear, listMatches);
  const candidates = await searching.catch((error: unknown) => {
    const wayOut =
      "\n\nIts create never said what it made, so it has to be looked for. If that keeps failing, look in the portal, remove the entry with terraform state rm, and import what you find.";
    throw error instanceof ApiError ? error.with(wayOut) : error;
  });
  const [only, ...others] = candidates;
  if (!only) return null;
  // Only these endings show that there is an object to find. After any other, a match may be a later twin.
  const madeOne = status === "completed" || (status === "failed" && remembered !== undefined && isBroken(type, only));
  const isOwn = madeOne && others.length === 0 && isNew(only) && !type.neverAdopt;
  // Another entry of this run may have come to the same object.
  if (!isOwn || !(await fitsCloserLook(only)) || tracker.claimed.has(idKey(only.id))) throw doubt(candidates);
  tracker.claimed.add(idKey(only.id));
  return only.id;
}

/** One empty answer is a doubt. Reads may also lag, so if there should be something to find, the asking goes on. */
async function lookUntilFound(
  api: Api,
  isExpected: boolean,
  look: (api: Api) => Promise<readonly AnyFound[]>,
): Promise<readonly AnyFound[]> {
  const first = await look(api);
  if (first.length > 0) return first;
  if (!isExpected) return look(api);
  const watch = { look: (bounded: Api) => look(bounded).then((found) => (found.length > 0 ? found : undefined)) };
  return pollUntil(api, briefly(), { ...watch, describe: () => "", unannounced: true }).catch((error: unknown) => {
    if (factsOf(error).timedOut) return look(api);
    throw error;
  });
}
