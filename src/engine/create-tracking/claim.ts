// Putting an object into state, and refusing to when it is not the create's own.
import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import type { Operation } from "../../api/operations";
import { briefly } from "../../api/poll";
import type { Values } from "../../framework";
import { importCommands } from "../explain";
import { pick } from "../fields";
import { couldBeFrom, differingAttributes } from "../match";
import type { AnyFound, ObjectType } from "../object-type";
import { keyedId } from "../observe";
import { openStore } from "../store";
import { openTarget, readBack } from "../target";
import type { Attempt, Create } from "./attempt";
import { beganAt, createdTime, passesCloserLook } from "./evidence";
import type { CreateTracker, Snapshot } from "./tracker";

type Candidate = Partial<Pick<AnyFound, "id" | "status" | "createdAt">>;

export function importAdvice({ type, wanted, context }: Create, objects: readonly Candidate[]): string {
  return importCommands(type, context.typeName, { ...wanted, ...keyedId(type, wanted, context) }, objects);
}

export const existsAlready = (create: Create, objects: readonly Candidate[]): string =>
  `\n\nSuch a ${create.type.noun} exists already. To manage it here, import it:\n${importAdvice(create, objects)}`;

/** Puts the object into state, where it stays whatever happens next. */
export function claim(attempt: Attempt, id: string): string {
  const { type, wanted, context } = attempt;
  // Two resources would own one object, and destroying either would take it from the other.
  const older = attempt.snapshot?.objects.get(idKey(id));
  const isHandedOver = older && type.takesOver?.(older) && !attempt.tracker.claimed.has(idKey(id));
  const isShared = !type.key && attempt.isTaken(id) && !isHandedOver;
  if (isShared) throw disown(attempt, { id }, `The platform made nothing, and answered with an older ${type.noun}.`);
  attempt.close(id);
  context.save(type.key ? { id: null, ...keyedId(type, wanted, context) } : { id });
  return id;
}

function disown(attempt: Attempt, object: Candidate, reason: string): ApiError {
  attempt.close(null);
  attempt.context.discard();
  return new ApiError(reason + existsAlready(attempt, [object]));
}

const sameUniqueValues = ({ attributes, uniqueBy = [] }: ObjectType, values: Partial<Values>, wanted: Values) =>
  differingAttributes(attributes, pick(values, uniqueBy), wanted).length === 0;

/** For a type with `uniqueBy`: a create that the platform would answer with an existing object is not sent. */
export async function refuseExisting(create: Create, tracker: CreateTracker, snapshot: Snapshot | null): Promise<void> {
  const { type, wanted, context } = create;
  for (const { id, shown } of snapshot?.objects.values() ?? []) {
    if (tracker.deleted.has(idKey(id)) || !sameUniqueValues(type, shown, wanted)) continue;
    // The list may lag behind a delete.
    const found = await openStore(type, wanted).find(context.api, id);
    if (found && (!type.takesOver?.(found) || tracker.claimed.has(idKey(id))))
      throw new ApiError(
        `The platform would make nothing, and answer with an older ${type.noun}.${existsAlready(create, [found])}`,
      );
  }
}

/** The same for a create of this run whose outcome is not known. */
export function refuseConcurrent({ type, wanted }: Create, { openCreates }: CreateTracker): void {
  if (![...openCreates].some((other) => sameUniqueValues(type, other.wanted, wanted))) return;
  throw new ApiError(
    `Another resource of this apply asks for a ${type.noun} with the same ${type.uniqueBy?.join(", ")}, and the platform would give both the same one. Remove one of the two, or change it.`,
  );
}

/** For a type with `uniqueBy`: checks that the object which the platform answered with is new, and as it was asked for. */
export async function refuseUnlessNew(
  attempt: Attempt,
  id: string,
  answer: { operation?: Operation; object?: AnyFound },
): Promise<void> {
  const { type, wanted, tags, context } = attempt;
  const { operation } = answer;
  const read = async () => {
    const { shows, found } = await readBack(
      openTarget(type, wanted, id, context),
      briefly(context.limit()),
      () => true,
    );
    return shows ? found : undefined;
  };
  const found = answer.object ?? (await read()) ?? (await read());
  if (found && type.takesOver?.(found)) return;
  if (found) {
    // The operation's own time is the best to go by, since it comes from the clock that dates the object.
    const age = operation ? beganAt(operation) - createdTime(found) : Number.NaN;
    const isNew = Number.isNaN(age) ? attempt.isNew(found) : age <= 0;
    const isOlder = !isNew && !Number.isNaN(createdTime(found));
    const fits =
      !isOlder &&
      couldBeFrom(type, found, wanted, tags) &&
      (await passesCloserLook(type, found, wanted, tags, context));
    if (fits === false)
      throw disown(attempt, found, `The platform made nothing, and answered with an older ${type.noun}.`);
    if (fits && (isNew || attempt.snapshot)) return;
  }
  const doubt = `The platform answered with ${id}, but nothing that could be read shows whether that ${type.noun} is new or an older one.`;
  if (!operation) throw disown(attempt, { id }, `${doubt} So it is not in state.`);
  throw new ApiError(`${doubt} The operation is in state, and the next plan looks again.`);
}

/** How many IDs fit into the first line of a warning, and how many into its text. */
const [MOST_IN_SUMMARY, MOST_IN_DETAIL] = [5, 100];

/** A run that was killed cannot save state, so what it made can only be noticed by the next create. */
export function warnOfOlderTwins(attempt: Attempt): void {
  const { type, older, tracker, context } = attempt;
  if (type.key || type.uniqueBy) return;
  const isFromThisRun = (found: AnyFound) =>
    tracker.claimed.has(idKey(found.id)) || tracker.deleted.has(idKey(found.id));
  const twins = older.filter((found) => !isFromThisRun(found)).sort((a, b) => createdTime(b) - createdTime(a));
  if (twins.length === 0) return;
  // Terraform folds warnings whose summaries are equal, so the IDs go there.
  const ids = twins.slice(0, MOST_IN_SUMMARY).map(({ id }) => id);
  const more = twins.length > ids.length ? ` and ${twins.length - ids.length} more` : "";
  context.warn(
    `An older ${type.noun} has the same arguments: ${ids.join(", ")}${more}`,
    `A run that was killed may have left it behind. But it may as well be in this or another state, or be on its way out under create_before_destroy, and the provider cannot tell. Look for its ID with terraform show before you delete it, or import it:\n${importAdvice(attempt, twins.slice(0, MOST_IN_DETAIL))}`,
  );
}
