import type { Api } from "../api/api";
import { ApiError } from "../api/api-error";
import { lostAnswerLimit } from "../api/operations";
import { pollUntil } from "../api/poll";
import { messageOf } from "../framework";
import { withGracePeriod } from "../runtime/abort";
import type { Create } from "./create";
import { importAdvice } from "./explain";
import type { Search } from "./ledger";
import { isBroken, isUnfinished } from "./neighbourhood";
import type { ApiObject } from "./object-type";
import { UNANSWERED } from "./pending";

/** Finds what a create made when the platform's answer does not say. It adopts only what can be nobody else's. */
export async function findLostObject(create: Create, cause: ApiError, { hasOperation = false } = {}): Promise<string> {
  const { type, entry, context } = create;
  entry.leaveOpen();
  const limit = lostAnswerLimit(context.limit());
  const look = (api: Api) => entry.search(api).then((found) => (found.complete ? found : undefined));
  // However the looking ends, Ctrl-C included, there is time for one last look.
  const lastLook = () => withGracePeriod(context.signal, (signal) => entry.search(context.api.withSignal(signal)));
  const looksAgain = "An entry stays in state, and the next plan looks again.";

  const found = await pollUntil(context.api, limit, { look, describe: () => "" })
    .catch(lastLook)
    .catch((error: unknown) => {
      if (!hasOperation) context.save({ id: UNANSWERED });
      throw cause.with(`\n\nLooking for the ${type.noun} failed too: ${messageOf(error)} ${looksAgain}`);
    });
  if (isEmpty(found)) {
    const next = hasOperation ? looksAgain : "It was not sent again. Should one appear after all, import it.";
    throw cause.with(`\n\nNo such ${type.noun} has appeared since, so the request most likely had no effect. ${next}`);
  }
  const object = adoptable(create, found, cause);
  create.track(object.id);
  await awaitReady(create, object);
  context.warn(
    `The ${type.noun} was found after its create went unanswered`,
    `${cause.message} ${object.id} is the only match that is new since the request, so it is now in state.`,
  );
  return object.id;
}

/** A failed create can leave a broken object behind, which is billed like any other. Always throws. */
export async function findLeftover(create: Create, cause: ApiError, namedId: string | null): Promise<never> {
  const { type, wanted, entry, context } = create;
  entry.leaveOpen(isBroken);
  let found: Search;
  try {
    const named = namedId && !type.idFor ? await type.store(wanted).find(context.api, namedId) : null;
    const isOwn = named && type.matches(named, wanted) && !entry.older.some(({ id }) => id === named.id);
    found = isOwn ? { own: [named], doubtful: [], complete: true } : await entry.search(context.api);
  } catch {
    throw cause.with("\n\nThe operation is in state, and the next plan checks whether it left anything behind.");
  }
  if (isEmpty(found)) {
    entry.close(null);
    context.discard();
    throw cause;
  }
  const { id } = adoptable(create, found, cause);
  create.track(id);
  throw cause.with(`\n\nIt left the ${type.noun} ${id} behind. That is in state, and the next apply replaces it.`);
}

const isEmpty = ({ own, doubtful }: Search) => own.length + doubtful.length === 0;

function adoptable({ type, wanted, context }: Create, { own, doubtful }: Search, cause: ApiError): ApiObject {
  const [only, ...others] = own;
  if (only && others.length + doubtful.length === 0 && !type.neverAdopt) return only;
  // An entry in state would stand in the way of the import.
  context.discard();
  const candidates = importAdvice(type, context.typeName, wanted, [...own, ...doubtful]);
  const ifBroken = [...own, ...doubtful].some(isBroken)
    ? "\nIf its status is an error, apply with -replace for it."
    : "";
  throw cause.with(
    `\n\nThe request may have made one of these, but that is not certain, so none is in state. Import the one that is yours before you apply again, or there will be two:\n${candidates}${ifBroken}`,
  );
}

/** With no operation to follow, the status is all there is. */
async function awaitReady({ type, wanted, context }: Create, found: ApiObject): Promise<void> {
  const settled = !isUnfinished(found)
    ? found
    : await pollUntil(context.api, context.limit(), {
        describe: () => `The ${type.noun} ${found.id} was still being made. It is in state.`,
        async look(api) {
          const object = await type.store(wanted).find(api, found.id);
          return object && isUnfinished(object) ? undefined : object;
        },
      });
  if (!settled) {
    context.discard();
    throw new ApiError(`The platform began the ${type.noun} ${found.id}, then gave it up.`);
  }
  if (isBroken(settled)) {
    throw new ApiError(
      `The ${type.noun} ${found.id} ended as ${settled.status}. It is in state, and the next apply replaces it.`,
    );
  }
}
