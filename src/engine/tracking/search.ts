// Finding what a create made when the platform does not say.

import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { type Limit, pollUntil, shortLimit } from "../../api/poll";
import { withGracePeriod } from "../../runtime/abort";
import { messageOf } from "../../runtime/errors";
import { couldBeFrom, differences } from "../codec/compare";
import { type AnyObject, hasSettled, isBroken, isUnfinished } from "../declare/object-type";
import { openStore } from "../read/store";
import { openHandle } from "../write/handle";
import type { Attempt, Search } from "./attempt";
import { claim, FOUND_AFTER_NO_ANSWER, importAdvice, leftBehind } from "./claim";
import { awaitListAfterFailure, cannotBeAdopted, couldBeLeftover } from "./evidence";
import { ownership } from "./ownership";
import { UNANSWERED } from "./pending-id";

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
    if (!hasOperation) context.save({ id: UNANSWERED });
    return cause.with(`\n\n${reason} ${LOOKS_AGAIN}`);
  };

  const found = await searchUntil(attempt, accepted ? context.limit() : shortLimit(context.limit())).catch(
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
  if (found.endedEarly && !found.complete) {
    const ids = [...found.own, ...found.doubtful].map(({ id }) => id).join(", ");
    throw lookAgainLater(
      `Looking for the ${type.noun} was cut short. It may be ${ids}, or one that is not listed yet.`,
    );
  }
  const object = adoptable(attempt, found, cause);
  claim(attempt, object.id);
  if (!type.statuses?.ready) await awaitBuilt(attempt, object);
  if (!accepted) {
    context.warn(
      `The ${type.noun} ${FOUND_AFTER_NO_ANSWER}`,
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

/** A failed create can leave a broken object behind, which is billed like any other. Always throws. */
export async function findLeftover(attempt: Attempt, cause: ApiError, namedId: string | null): Promise<never> {
  const { type, wanted, context } = attempt;
  attempt.tracker.failedCreates.add((found) => couldBeFrom(type, found, attempt));
  attempt.leaveOpen((found) => couldBeLeftover(type, found));
  async function count(api: Api) {
    const { own, doubtful, lookAlikes } = await attempt.search(api);
    const unfinished = lookAlikes.filter((one) => couldBeFrom(type, one, attempt) && !hasSettled(type, one));
    return { leftovers: own.length + doubtful.length, unfinished: unfinished.length };
  }
  let found = NOTHING;
  try {
    const named = namedId ? await openStore(type, wanted).find(context.api, namedId) : null;
    const evidence = named && { isNew: attempt.isNew(named), agrees: couldBeFrom(type, named, attempt) };
    if (
      evidence &&
      ownership({ isNamed: true, wasThere: attempt.isTaken(named.id) || undefined, ...evidence }) === "ours"
    )
      found = { ...NOTHING, own: [named] };
    else if (attempt.tracker.canList) {
      await awaitListAfterFailure(context.api, performance.now() - attempt.sentAt, count);
      found = await lastLook(attempt, context.api);
    }
  } catch {
    throw cause.with("\n\nThe operation is in state, and the next plan checks whether it left anything behind.");
  }
  if (isEmpty(found)) {
    attempt.close(null);
    context.discard();
    throw cause;
  }
  throw cause.with(leftBehind(type, claim(attempt, adoptable(attempt, found, cause).id)));
}

const NOTHING: Search = { own: [], doubtful: [], lookAlikes: [], complete: true };
const isEmpty = ({ own, doubtful }: Search) => own.length + doubtful.length === 0;

function describeLookAlikes(attempt: Attempt, { lookAlikes }: Search): string {
  const { type } = attempt;
  const lines = lookAlikes.map(
    (found) => `\n  ${found.id} differs in ${differences(type, found, attempt).join(", ") || "its tags or settings"}`,
  );
  return lines.length > 0 ? ` These are new as well, but are taken for somebody else's:${lines.join("")}\n` : "";
}

function adoptable(attempt: Attempt, { own, doubtful }: Search, cause: ApiError): AnyObject {
  const { type, context } = attempt;
  const [only, ...others] = own;
  if (only && others.length + doubtful.length === 0 && !cannotBeAdopted(type)) return only;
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
async function awaitBuilt({ type, wanted, context }: Attempt, found: AnyObject): Promise<void> {
  const handle = openHandle(type, wanted, found.id, context, true);
  const what = `the ${type.noun} ${found.id} to be built. It is in state`;
  const built = isUnfinished(found) ? await handle.waitFor(what, (one) => !isUnfinished(one)) : found;
  if (!isBroken(type, built)) return;
  throw new ApiError(
    `The ${type.noun} ${found.id} ended as ${built.status}. It is in state, and the next apply replaces it.`,
  );
}
