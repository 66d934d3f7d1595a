import type { Api } from "../../api/api";
import { idKey } from "../../api/ids";
import { couldBeFrom, hasOtherName } from "../codec/compare";
import { type AnyObject, hasSettled } from "../declare/object-type";
import {
  appearedSince,
  CLOCK_TOLERANCE_MS,
  type Create,
  LIST_LAG_MS,
  madeSince,
  matchesTagsAndDetails,
} from "./evidence";
import { ownership } from "./ownership";
import type { CreateTracker, Snapshot } from "./tracker";

export interface Search {
  /** New since the request, and no other create of this run could have made them. */
  readonly own: readonly AnyObject[];
  /** May be this create's, or somebody else's. */
  readonly doubtful: readonly AnyObject[];
  /** New and of the same name, but with other arguments. */
  readonly lookAlikes: readonly AnyObject[];
  /** Whether there is an object for this create and for each concurrent one like it. Until then, more may appear. */
  readonly complete: boolean;
}

/** One create, from just before its request until it is known what it made. */
export interface Attempt extends Create {
  readonly tracker: CreateTracker;
  readonly snapshot: Snapshot | null;
  /** The objects that match its arguments and were there before. */
  readonly older: readonly AnyObject[];
  /** The IDs of matching objects that are known not to be this create's, by `idKey`. */
  readonly foreign: Set<string>;
  /** By the platform's clock, nothing that this create made is older. */
  readonly notBefore: number;
  /** By our own clock. */
  readonly sentAt: number;
  /** Whether the object was there before the request, or was made by another create of this run. */
  isTaken(id: string): boolean;
  /** Whether an object that is not taken was made since the request. Undefined if nothing shows that. */
  isNew(found: AnyObject): boolean | undefined;
  /** Ends the attempt, with the ID that it made or null if it made nothing. */
  close(id: string | null): void;
  /** Says that no ID will come, and what the create could have made all the same. */
  leaveOpen(couldOwn?: (found: AnyObject) => boolean): void;
  search(api: Api): Promise<Search>;
}

export function beginAttempt(
  create: Create,
  tracker: CreateTracker,
  snapshot: Snapshot | null,
  notBefore: number,
): Attempt {
  const { type, wanted, context } = create;
  const matches = (found: AnyObject) => couldBeFrom(type, found, create);
  const older = [...(snapshot?.objects.values() ?? [])].filter(
    (found) => matches(found) && !tracker.deleted.has(idKey(found.id)),
  );
  const foreign = new Set(older.map(({ id }) => idKey(id)));
  const isTaken = (id: string) => snapshot?.objects.has(idKey(id)) || tracker.claimed.has(idKey(id));
  const isFree = ({ id }: AnyObject) => !isTaken(id) && !tracker.deleted.has(idKey(id));

  const snapshotIsFresh = snapshot !== null && performance.now() - snapshot.takenAt < CLOCK_TOLERANCE_MS;
  const isNew = (found: AnyObject) =>
    snapshotIsFresh ? appearedSince(found, notBefore, snapshot.isSurelyWhole) : madeSince(found, notBefore);

  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const self = { wanted, couldOwn: matches, answered };
  tracker.openCreates.add(self);
  const concurrentCreates = (found: AnyObject) =>
    [...tracker.openCreates].filter((other) => other !== self && other.couldOwn(found));
  const mayVanish = (found: AnyObject) =>
    !hasSettled(type, found) && [...tracker.failedCreates].some((wasBuilding) => wasBuilding(found));

  let firstSearchAt: number | undefined;
  async function search(api: Api): Promise<Search> {
    firstSearchAt ??= performance.now();
    const hasCaughtUp = performance.now() - firstSearchAt >= LIST_LAG_MS;
    const listed = await tracker.list(api, wanted);
    const matching = listed.filter((found) => self.couldOwn(found));
    // A twin that is still being waited for will say which object is its own.
    await Promise.all(
      matching
        .filter(isFree)
        .flatMap(concurrentCreates)
        .map((other) => other.answered),
    );
    for (const found of matching) if (!isFree(found)) foreign.add(idKey(found.id));

    const judged = await Promise.all(
      matching.filter(isFree).map(async (found) => {
        const agrees = await matchesTagsAndDetails(create, found, { ...context, api });
        const evidence = { isNamed: false, wasThere: snapshot ? false : undefined, isNew: isNew(found), agrees };
        return { found, verdict: ownership({ ...evidence, isContested: mayVanish(found) }) };
      }),
    );
    const candidates = judged.filter(({ verdict }) => verdict !== "foreign").map(({ found }) => found);
    const proven = judged.filter(({ verdict }) => verdict === "ours").map(({ found }) => found);
    const own = proven.filter((found) => concurrentCreates(found).length === 0);
    // Without a snapshot nothing can be proven, and a twin from a moment ago may be listed before our own object is.
    const likely = hasCaughtUp ? candidates.filter((found) => madeSince(found, notBefore) !== false) : [];
    const isLookAlike = (found: AnyObject) =>
      !hasOtherName(type, found, wanted) &&
      isFree(found) &&
      isNew(found) &&
      !candidates.includes(found) &&
      concurrentCreates(found).length === 0;
    return {
      own,
      doubtful: candidates.filter((found) => !own.includes(found)),
      lookAlikes: listed.filter(isLookAlike),
      complete: (snapshot ? proven : likely).length > new Set(candidates.flatMap(concurrentCreates)).size,
    };
  }

  return {
    ...create,
    sentAt: performance.now(),
    ...{ tracker, snapshot, older, foreign, notBefore, isTaken, isNew, search },
    close(id) {
      if (id !== null) tracker.claimed.add(idKey(id));
      tracker.openCreates.delete(self);
      answer();
    },
    leaveOpen(couldOwn) {
      if (couldOwn) self.couldOwn = (found) => matches(found) && couldOwn(found);
      answer();
    },
  };
}
