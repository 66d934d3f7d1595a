import type { Api } from "../../api/api";
import { idKey } from "../../api/ids";
import type { Tags } from "../../api/shapes";
import type { ApplyContext, Schema, Values } from "../../framework";
import type { Writing } from "../declaration";
import { couldBeFrom, hasOtherName } from "../match";
import { type AnyFound, hasSettled, type ObjectType } from "../object-type";
import type { PlatformProvider } from "../platform";
import { createdTime, LIST_LAG_MS, passesCloserLook } from "./evidence";
import type { CreateTracker, Snapshot } from "./tracker";

/** The platform's clock is known to the second, and so are its timestamps. */
export const CLOCK_TOLERANCE_MS = 2000;

const LONGEST_LAG_MS = 300_000;

export interface Create {
  readonly type: ObjectType;
  readonly wanted: Values;
  readonly tags: Tags | undefined;
  readonly context: ApplyContext<Schema, PlatformProvider> & Writing<Schema>;
}

export interface Search {
  /** New since the request, and no other create of this run could have made them. */
  readonly own: readonly AnyFound[];
  /** May be this create's, or somebody else's. */
  readonly doubtful: readonly AnyFound[];
  /** New and of the same name, but with other arguments. */
  readonly lookAlikes: readonly AnyFound[];
  /** Whether there is an object for this create and for each concurrent one like it. Until then, more may appear. */
  readonly complete: boolean;
}

/** One create, from just before its request until it is known what it made. */
export interface Attempt extends Create {
  readonly tracker: CreateTracker;
  readonly snapshot: Snapshot | null;
  /** The objects that match its arguments and were there before. */
  readonly older: readonly AnyFound[];
  /** The IDs of matching objects that are known not to be this create's, by `idKey`. */
  readonly foreign: Set<string>;
  /** By the platform's clock, nothing that this create made is older. */
  readonly notBefore: number;
  /** By our own clock. */
  readonly sentAt: number;
  /** Whether the object was there before the request, or was made by another create of this run. */
  isTaken(id: string): boolean;
  /** Whether an object that is not taken was made since the request. */
  isNew(found: AnyFound): boolean;
  /** Ends the attempt, with the ID that it made or null if it made nothing. */
  close(id: string | null): void;
  /** Says that no ID will come, and what the create could have made all the same. */
  leaveOpen(couldOwn?: (found: AnyFound) => boolean): void;
  search(api: Api): Promise<Search>;
}

export function beginAttempt(
  create: Create,
  tracker: CreateTracker,
  snapshot: Snapshot | null,
  notBefore: number,
): Attempt {
  const { type, wanted, tags, context } = create;
  const matches = (found: AnyFound) => couldBeFrom(type, found, wanted, tags);
  const older = [...(snapshot?.objects.values() ?? [])].filter(
    (found) => (type.key || matches(found)) && !tracker.deleted.has(idKey(found.id)),
  );
  const foreign = new Set(older.map(({ id }) => idKey(id)));
  // What a create overwrites was there before, and is its own once it shows the create's values.
  const wasThere = (id: string) => !type.overwrites && snapshot?.objects.has(idKey(id)) === true;
  const isTaken = (id: string) => wasThere(id) || tracker.claimed.has(idKey(id));
  const isFree = ({ id }: AnyFound) => !isTaken(id) && !tracker.deleted.has(idKey(id));

  const snapshotIsFresh = snapshot !== null && performance.now() - snapshot.takenAt < CLOCK_TOLERANCE_MS;
  function isNew(found: AnyFound): boolean {
    if (type.overwrites) return true;
    const age = notBefore - createdTime(found);
    // A list from just before the request shows what is new, unless it lags. No list lags as far as a wrong clock can.
    return age <= 0 || (snapshotIsFresh && (Number.isNaN(age) || (snapshot.isSurelyWhole && age > LONGEST_LAG_MS)));
  }

  let answer = () => {};
  const answered = new Promise<void>((resolve) => {
    answer = resolve;
  });
  const self = { wanted, couldOwn: matches, answered };
  tracker.openCreates.add(self);
  const concurrentCreates = (found: AnyFound) =>
    [...tracker.openCreates].filter((other) => other !== self && other.couldOwn(found));
  const mayVanish = (found: AnyFound) =>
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

    const unclaimed = matching.filter(isFree);
    const verdicts = await Promise.all(
      unclaimed.map((found) => passesCloserLook(type, found, wanted, tags, { ...context, api })),
    );
    const candidates = unclaimed.filter((_, index) => verdicts[index] !== false);
    const proven = unclaimed.filter(
      (found, index) => verdicts[index] === true && snapshot && isNew(found) && !mayVanish(found),
    );
    const own = proven.filter((found) => concurrentCreates(found).length === 0);
    // Without a snapshot nothing can be proven, and a twin from a moment ago may be listed before our own object is.
    const likely = hasCaughtUp ? candidates.filter((found) => !(createdTime(found) < notBefore)) : [];
    const isLookAlike = (found: AnyFound) =>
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
