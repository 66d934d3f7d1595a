// Finding out, in a later run, what the create of an entity made.

import { type Api, readTwice } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import { LAG_MS } from "../../api/poll";
import { type AnyObject, hasSettled, isBroken } from "../declare/object-type";
import { openStore } from "../read/store";
import { awaitListAfterFailure, beganAt, cannotBeAdopted, couldBeLeftover, madeSince } from "./evidence";
import { ownership } from "./ownership";
import { cannotTell, type EndedCreate, lookUntilFound, matchesArguments, pendingCreate, showsCreate } from "./pending";
import { type CreateTracker, trackerFor } from "./tracker";

export async function whatEntityCreateMade(create: EndedCreate): Promise<string | null> {
  const { type, wanted, operation, reading } = create;
  const isCompleted = operation?.status === "completed";
  const named = operation?.resourceId;
  if (!named) return searchFor(create);
  if (isForeign(create, named)) return null;
  if (isCompleted && !type.uniqueBy) return named;

  const store = openStore(type, wanted);
  const found = await lookUntilFound(reading.api, isCompleted, (api) => store.find(api, named));
  if (!found) return isCompleted ? null : searchFor(create);
  const verdict = ownership({
    isNamed: true,
    // With `uniqueBy`, the platform may have answered with an object that it had already.
    wasThere: type.uniqueBy ? undefined : false,
    isNew: madeSince(found, beganAt(operation)) ?? (madeSince(found, sentAt(create)) || undefined),
    agrees: type.uniqueBy ? await showsCreate(create, found) : matchesArguments(create, found) || undefined,
  });
  if (verdict === "unsure") throw cannotTell(create, [found]);
  return verdict === "ours" ? found.id : null;
}

const remembered = ({ reading }: EndedCreate) => reading.privateState.get(pendingCreate);
const isForeign = (create: EndedCreate, id: string) => remembered(create)?.foreign.includes(idKey(id)) === true;
/** A delete gets no private state, but the operation knows when it began. */
const sentAt = (create: EndedCreate) => beganAt(create.operation) ?? remembered(create)?.notBefore;

async function searchFor(create: EndedCreate): Promise<string | null> {
  const { type, wanted, operation, reading } = create;
  const tracker = trackerFor(type, wanted, reading);
  if (!tracker.canList) throw cannotTell(create, []);
  const candidates = await listCandidates(create, tracker).catch((error: unknown) => {
    const wayOut =
      "\n\nThe create request returned no ID, so the object has to be looked for. If that keeps failing, look in the portal, remove the entry with terraform state rm, and import what you find.";
    throw error instanceof ApiError ? error.with(wayOut) : error;
  });
  const [only, ...others] = candidates ?? [];
  if (!only) return null;
  // Only these endings show that there is an object to find. After any other, a match may be a later twin.
  const madeOne =
    operation?.status === "completed" || (operation?.status === "failed" && remembered(create) && isBroken(type, only));
  const verdict = ownership({
    isNamed: false,
    wasThere: false,
    isNew: madeSince(only, sentAt(create)),
    agrees: await showsCreate(create, only),
    // Another entry of this run may have come to the same object.
    isContested: !madeOne || others.length > 0 || cannotBeAdopted(type) || tracker.claimed.has(idKey(only.id)),
  });
  if (verdict !== "ours") throw cannotTell(create, [only, ...others]);
  tracker.claimed.add(idKey(only.id));
  return only.id;
}

/** Null if there are none. */
async function listCandidates(create: EndedCreate, tracker: CreateTracker): Promise<readonly AnyObject[] | null> {
  const { type, wanted, operation } = create;
  const { api } = create.reading;
  const since = (time = 0) => api.connection.serverTime() - time;
  const listMatches = async (asking: Api) =>
    (await tracker.list(asking, wanted)).filter((row) => matchesArguments(create, row) && !isForeign(create, row.id));
  const some = (rows: readonly AnyObject[]) => (rows.length > 0 ? rows : null);

  if (operation?.status !== "failed") {
    const mayYetAppear = operation?.status === "completed" || since(remembered(create)?.notBefore) < LAG_MS;
    return lookUntilFound(api, mayYetAppear, (asking) => listMatches(asking).then(some));
  }
  const leftoversIn = (rows: readonly AnyObject[]) => rows.filter((found) => couldBeLeftover(type, found));
  await awaitListAfterFailure(api, since(beganAt(operation)) - 1000, async (asking) => {
    const all = await listMatches(asking);
    return { leftovers: leftoversIn(all).length, unfinished: all.filter((found) => !hasSettled(type, found)).length };
  });
  return readTwice(() => listMatches(api).then(leftoversIn).then(some));
}
