// Finding what a create made when the platform does not say.
import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { briefly, type Limit, pollUntil } from "../../api/poll";
import { withGracePeriod } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { couldBeFrom, differences } from "../match";
import { type AnyFound, hasSettled, isBroken, isUnfinished } from "../object-type";
import { openStore } from "../store";
import { openTarget } from "../target";
import type { Attempt, Search } from "./attempt";
import { claim, existsAlready, importAdvice } from "./claim";
import { awaitListAfterFailure, couldBeLeftover } from "./evidence";
import { UNANSWERED } from "./stored-entry";

const LOOKS_AGAIN = "An entry stays in state, and the next plan looks again.";

interface Circumstances {
  /** State has the operation, so the next refresh can look again. */
  readonly hasOperation?: true;
  /** The platform said that it would do the work, so there is nothing to warn of and the whole limit applies. */
  readonly accepted?: true;
}

/** Adopts only what can be nobody else's. */
export async function findLostObject(
  attempt: Attempt,
  cause: ApiError,
  { hasOperation, accepted }: Circumstances = {},
): Promise<string> {
  const { type, context, tracker } = attempt;
  attempt.leaveOpen();
  if (!tracker.canList) {
    throw cause.with(
      `\n\nThe platform has no list to look in. Check in the portal whether the ${type.noun} was made, and import or delete it before you apply again.`,
    );
  }
  const lookAgainLater = (reason: string) => {
    if (hasOperation) return cause.with(`\n\n${reason} ${LOOKS_AGAIN}`);
    // A key names one object at most, so the next apply cannot make a second.
    if (type.key)
      return cause.with(`\n\n${reason} If it exists and is yours, import it:\n${importAdvice(attempt, [{}])}`);
    context.save({ id: UNANSWERED });
    return cause.with(`\n\n${reason} ${LOOKS_AGAIN}`);
  };

  const found = await searchUntil(attempt, accepted ? context.limit() : briefly(context.limit())).catch(
    (error: unknown) => {
      throw lookAgainLater(`Looking for the ${type.noun} failed too: ${messageOf(error)}`);
    },
  );
  if (isEmpty(found)) {
    const nothing = `No such ${type.noun} has appeared since`;
    if (hasOperation || accepted || found.endedEarly)
      throw lookAgainLater(`${nothing}.${describeLookAlikes(attempt, found)}`);
    throw cause.with(
      `\n\n${nothing}, so the request most likely had no effect. It was not sent again. Should one appear after all, import it.${describeLookAlikes(attempt, found)}`,
    );
  }
  if (found.endedEarly && !found.complete && !type.key) {
    const ids = [...found.own, ...found.doubtful].map(({ id }) => id).join(", ");
    throw lookAgainLater(
      `Looking for the ${type.noun} was cut short. It may be ${ids}, or one that is not listed yet.`,
    );
  }
  const object = adoptable(attempt, found, cause);
  claim(attempt, object.id);
  if (!type.statuses && !type.key) await awaitBuilt(attempt, object);
  if (!accepted) {
    context.warn(
      `The ${type.noun} was found after its create went unanswered`,
      `${cause.message} ${object.id} is the only match that is new since the request, so it is now in state.`,
    );
  }
  return object.id;
}

/** `endedEarly` means that more may match than was found, since a list may lag behind the create. */
async function searchUntil(attempt: Attempt, limit: Limit): Promise<Search & { endedEarly?: boolean }> {
  const { context, search } = attempt;
  const look = (api: Api) => search(api).then((found) => (found.complete ? found : undefined));
  return pollUntil(context.api, limit, { look, describe: () => "", unannounced: true }).catch(
    async (error: unknown) => {
      // However the looking ends, Ctrl-C included, there is time for one last look.
      const found = await withGracePeriod(context.signal, (signal) =>
        lastLook(attempt, context.api.withSignal(signal)),
      );
      return { ...found, endedEarly: !factsOf(error).timedOut };
    },
  );
}

/** A list without a total may be cut short unnoticed, so it takes two to show that nothing was made. */
async function lastLook({ search }: Attempt, api: Api): Promise<Search> {
  const first = await search(api);
  if (!isEmpty(first)) return first;
  const second = await search(api);
  return isEmpty(second) && second.lookAlikes.length === 0 ? first : second;
}

/**
 * Stops waiting for the create's ID, and looks at its key instead. True if the key was free before the create, and now
 * holds an object that can be nobody else's.
 */
export async function isOwnAtKey(attempt: Attempt): Promise<boolean> {
  if (attempt.older.length > 0) return false;
  attempt.leaveOpen();
  const { own } = await attempt.search(attempt.context.api).catch(() => NOTHING);
  return own.length > 0;
}

/** A failed create can leave a broken object behind, which is billed like any other. Always throws. */
export async function findLeftover(attempt: Attempt, cause: ApiError, namedId: string | null): Promise<never> {
  const { type, wanted, tags, context } = attempt;
  attempt.tracker.failedCreates.add((found) => couldBeFrom(type, found, wanted, tags));
  attempt.leaveOpen((found) => couldBeLeftover(type, found));
  async function count(api: Api) {
    const { own, doubtful, lookAlikes } = await attempt.search(api);
    const unfinished = lookAlikes.filter((one) => couldBeFrom(type, one, wanted, tags) && !hasSettled(type, one));
    return { leftovers: own.length + doubtful.length, unfinished: unfinished.length };
  }
  let found = NOTHING;
  try {
    const named = namedId && !type.key ? await openStore(type, wanted).find(context.api, namedId) : null;
    const isOwn = named && !attempt.isTaken(named.id) && attempt.isNew(named) && couldBeFrom(type, named, wanted, tags);
    if (isOwn) found = { ...NOTHING, own: [named] };
    else if (attempt.tracker.canList) {
      if (!type.key) await awaitListAfterFailure(context.api, performance.now() - attempt.sentAt, count);
      found = await lastLook(attempt, context.api);
    }
  } catch {
    throw cause.with("\n\nThe operation is in state, and the next plan checks whether it left anything behind.");
  }
  if (isEmpty(found)) {
    attempt.close(null);
    context.discard();
    // A keyed object may be there without showing whether this create left it.
    throw type.key && found.lookAlikes.length > 0 ? cause.with(existsAlready(attempt, found.lookAlikes)) : cause;
  }
  const id = claim(attempt, adoptable(attempt, found, cause).id);
  throw cause.with(`\n\nIt left the ${type.noun} ${id} behind. That is in state, and the next apply replaces it.`);
}

const NOTHING: Search = { own: [], doubtful: [], lookAlikes: [], complete: true };
const isEmpty = ({ own, doubtful }: Search) => own.length + doubtful.length === 0;

function describeLookAlikes({ type, wanted, tags }: Attempt, { lookAlikes }: Search): string {
  const lines = lookAlikes.map(
    (found) =>
      `\n  ${found.id} differs in ${differences(type, found, wanted, tags).join(", ") || "its tags or settings"}`,
  );
  return lines.length > 0 ? ` These are new as well, but are taken for somebody else's:${lines.join("")}\n` : "";
}

function adoptable(attempt: Attempt, { own, doubtful }: Search, cause: ApiError): AnyFound {
  const { type, context } = attempt;
  const [only, ...others] = own;
  if (only && others.length + doubtful.length === 0 && !type.neverAdopt) return only;
  // An entry in state would stand in the way of the import.
  context.discard();
  const candidates = [...own, ...doubtful];
  const secret = Object.keys(type.attributes).find((name) => type.attributes[name]?.returnedOnce);
  const notes = [
    candidates.some((found) => isBroken(type, found)) && "\nIf its status is an error, apply with -replace for it.",
    secret &&
      `\nIts ${secret} was in the lost answer and cannot be read again, so import it and apply with -replace, or delete it in the portal.`,
  ];
  throw cause.with(
    `\n\nThe request may have made one of these, but that is not certain, so none is in state. Import the one that is yours before you apply again, or there will be two:\n${importAdvice(attempt, candidates)}${notes.filter(Boolean).join("")}`,
  );
}

/** With no operation to follow, the status is all there is. */
async function awaitBuilt({ type, wanted, context }: Attempt, found: AnyFound): Promise<void> {
  const target = openTarget(type, wanted, found.id, context);
  const what = `the ${type.noun} ${found.id} to be built. It is in state`;
  const built = isUnfinished(found) ? await target.waitFor(what, (one) => !isUnfinished(one)) : found;
  if (!isBroken(type, built)) return;
  throw new ApiError(
    `The ${type.noun} ${found.id} ended as ${built.status}. It is in state, and the next apply replaces it.`,
  );
}
