// A key names one object at most, so a create can never make a second. It must only not take somebody else's.

import { type Api, type Reply, type Request, readTwice } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { awaitEnd, operationError } from "../../api/operations";
import type { Schema } from "../../framework";
import { withGracePeriod } from "../../runtime/abort";
import { couldBeFrom } from "../codec/compare";
import type { Checked, KeyedDeclaration } from "../declare/declaration";
import { type AnyObject, isBroken, keyOf } from "../declare/object-type";
import { importCommands } from "../provider/explain";
import { afterOwnDeletes, findRecent } from "../read/bulk";
import { openStore } from "../read/store";
import {
  claimKey,
  existsAlready,
  FOUND_AFTER_NO_ANSWER,
  importAdvice,
  leftBehind,
  madeInThisRun,
} from "../tracking/claim";
import {
  appearedSince,
  beganAt,
  CLOCK_TOLERANCE_MS,
  type Create,
  madeSince,
  matchesTagsAndDetails,
} from "../tracking/evidence";
import { ownership } from "../tracking/ownership";
import {
  cannotTell,
  type EndedCreate,
  lookUntilFound,
  pendingCreate,
  STILL_TRACKED,
  showsCreate,
} from "../tracking/pending";
import { pendingId } from "../tracking/pending-id";
import type { Made, Prepare } from "../write/create";
import { operationToFollow } from "../write/handle";
import { withLock } from "../write/locks";
import { objectResource } from "./object-resource";

/** A type whose objects are named by their arguments, or of which a parent or the tenant has just one. */
export const keyed = <S extends Schema, X = undefined, P extends string = never>(
  declaration: KeyedDeclaration<NoInfer<S>, X, P> & Checked<S, P>,
) => objectResource<S, X>(declaration, { make: makeAtKey, whatItMade });

/** Two resources with one key go one after the other, so that the second finds the first one's object. */
function makeAtKey(create: Create, prepare: Prepare): Promise<Made> {
  const { type, wanted, context } = create;
  const key = keyOf(type, wanted);
  return withLock(`${type.noun} ${key}`, context, async () => {
    const store = openStore(type, wanted);
    const isFree = findRecent(store, context.api, key) === null;
    const find = (api: Api) => readTwice(() => store.find(api, key));
    const existing = isFree ? null : await afterOwnDeletes(store, context.api, find);
    const request = await prepare(existing);
    if (request && (existing || madeInThisRun(create))) {
      throw new ApiError(`Nothing was sent.${existsAlready(create, [existing ?? {}])}`);
    }
    const reply = request && (await send(create, request));
    claimKey(create);
    return { id: key, reply };
  });
}

/** Returns once the object at the key is known to be this create's. Null if that took more than the reply. */
async function send(create: Create, request: Request): Promise<Reply | null> {
  const { type, wanted, context } = create;
  const { api } = context;
  const notBefore = api.connection.serverTime() - CLOCK_TOLERANCE_MS;
  const find = (asking: Api) => openStore(type, wanted).find(asking, keyOf(type, wanted));
  const isOurs = async (found: AnyObject) =>
    ownership({
      isNamed: false,
      wasThere: false,
      isNew: appearedSince(found, notBefore, true),
      agrees: couldBeFrom(type, found, create) && (await matchesTagsAndDetails(create, found, context)),
    }) === "ours";

  let operationId: string | null = null;
  try {
    const reply = await api.send(request);
    operationId = operationToFollow(type, reply);
    if (operationId) context.save({ id: pendingId(operationId) });
    const operation = operationId ? await awaitEnd(api, operationId, context.limit()) : undefined;
    if (operation && operation.status !== "completed") throw operationError(api, operation);
    return reply;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { outcomeUnknown, status, timedOut } = error.facts;
    if (!outcomeUnknown && !operationId && status !== 409) throw error;
    // However the request ended, Ctrl-C included, there is time for a last look.
    const found = await lookUntilFound(api, outcomeUnknown === true && !timedOut, find)
      .catch(() => withGracePeriod(api.signal, (signal) => find(api.withSignal(signal))))
      .catch(() => undefined);

    if (found && outcomeUnknown && (await isOurs(found))) {
      const summary = operationId ? "exists, though its operation was not seen to end" : FOUND_AFTER_NO_ANSWER;
      context.warn(`The ${type.noun} ${summary}`, error.message);
      return null;
    }
    if (operationId && (outcomeUnknown || found === undefined)) throw error.with(STILL_TRACKED);
    context.discard();
    if (found && operationId && isBroken(type, found) && (await isOurs(found))) {
      claimKey(create);
      throw error.with(leftBehind(type, found.id));
    }
    if (found || !outcomeUnknown) throw found ? error.with(existsAlready(create, [found])) : error;
    const seen = found === null ? `No such ${type.noun} has appeared since` : `Looking for the ${type.noun} failed too`;
    throw error.with(`\n\n${seen}. If it exists and is yours, import it:\n${importAdvice(create, [{}])}`);
  }
}

async function whatItMade(create: EndedCreate): Promise<string | null> {
  const { type, wanted, operation, reading } = create;
  const key = keyOf(type, wanted);
  // Earlier releases sent the create although the key was taken, and noted that here.
  if (reading.privateState.get(pendingCreate)?.foreign.includes(idKey(key))) return null;
  if (operation?.status === "completed") return key;

  const found = await readTwice(() => openStore(type, wanted).find(reading.api, key));
  if (!found) return null;
  const verdict = ownership({
    isNamed: operation !== null,
    wasThere: false,
    isNew: madeSince(found, beganAt(operation)),
    agrees: operation?.status === "failed" ? undefined : await showsCreate(create, found),
  });
  if (verdict !== "unsure") return verdict === "ours" ? key : null;
  if (operation?.status !== "failed") throw cannotTell(create, [found]);
  reading.warn(
    `A failed create may have left the ${type.noun} ${key} behind`,
    `Nothing shows that it is this create's, so it is not in state. If it is yours, import it:\n${importCommands(type, reading.typeName, wanted, [found])}`,
  );
  return null;
}
