// Putting an object into state, and refusing to when it is not the create's own.

import { ApiError } from "../../api/api-error";
import { idKey } from "../../api/ids";
import type { Operation } from "../../api/operations";
import type { Schema, Values } from "../../framework";
import { couldBeFrom, differences, differingAttributes } from "../codec/compare";
import { pick } from "../codec/fields";
import type { Reading } from "../declare/contexts";
import { type AnyObject, keyedId, keyOf, type ObjectType } from "../declare/object-type";
import { importCommands } from "../provider/explain";
import { awaitFirstSight } from "../read/refresh";
import { openStore } from "../read/store";
import type { Attempt } from "./attempt";
import { beganAt, type Create, createdTime, madeSince, matchesTagsAndDetails } from "./evidence";
import { ownership } from "./ownership";
import { type CreateTracker, type Snapshot, trackerFor } from "./tracker";

type Candidate = Partial<Pick<AnyObject, "id" | "status" | "createdAt">>;

export function importAdvice({ type, wanted, context }: Create, objects: readonly Candidate[]): string {
  return importCommands(type, context.typeName, { ...wanted, ...keyedId(type, wanted, context.api) }, objects);
}

export const existsAlready = (create: Create, objects: readonly Candidate[]): string =>
  `\n\nSuch a ${create.type.noun} exists already. To manage it here, import it:\n${importAdvice(create, objects)}`;

export const FOUND_AFTER_NO_ANSWER = "was found after its create went unanswered";

export const leftBehind = ({ noun }: ObjectType, id: string) =>
  `\n\nIt left the ${noun} ${id} behind. That is in state, and the next apply replaces it.`;

/** Puts a keyed object into state, where it stays whatever happens next. */
export function claimKey({ type, wanted, context }: Create): void {
  trackerFor(type, wanted, context).claimed.add(idKey(keyOf(type, wanted)));
  context.save({ id: null, ...keyedId(type, wanted, context.api) });
}

/** A delete leaves alone a key that this run has made. After this, it does not. */
export function releaseKey(type: ObjectType, wanted: Values, context: Pick<Reading<Schema>, "provider">): void {
  trackerFor(type, wanted, context).claimed.delete(idKey(keyOf(type, wanted)));
}

export const madeInThisRun = ({
  type,
  wanted,
  context,
}: Pick<Create, "type" | "wanted"> & { context: Reading<Schema> }) =>
  trackerFor(type, wanted, context).claimed.has(idKey(keyOf(type, wanted)));

/** Puts an entity into state, where it stays whatever happens next. */
export function claim(attempt: Attempt, id: string): string {
  const { type, snapshot, tracker } = attempt;
  const older = snapshot?.objects.get(idKey(id));
  // Two resources would own one object, and destroying either would take it from the other.
  if (attempt.isTaken(id) && !(older && isUpForTaking(type, older, tracker))) {
    throw disown(attempt, { id }, `The platform made nothing, and answered with an older ${type.noun}.`);
  }
  attempt.close(id);
  attempt.context.save({ id });
  return id;
}

const isUpForTaking = (type: ObjectType, found: AnyObject, { claimed }: CreateTracker) =>
  type.judge?.(found) === "platformMade" && !claimed.has(idKey(found.id));

function disown(attempt: Attempt, object: Candidate, reason: string): ApiError {
  attempt.close(null);
  attempt.context.discard();
  return new ApiError(reason + existsAlready(attempt, [object]));
}

/** A value that is left to the platform is unique by itself. */
const sameUniqueValues = ({ attributes, uniqueBy = [] }: ObjectType, values: Partial<Values>, wanted: Values) =>
  uniqueBy.every((name) => wanted[name] !== null && values[name] !== null) &&
  differingAttributes(attributes, pick(values, uniqueBy), wanted).length === 0;

/** For a type with `uniqueBy`: a create that the platform would answer with an existing object is not sent. */
export async function refuseExisting(create: Create, tracker: CreateTracker, snapshot: Snapshot | null): Promise<void> {
  const { type, wanted, context } = create;
  if ([...tracker.openCreates].some((other) => sameUniqueValues(type, other.wanted, wanted))) {
    throw new ApiError(
      `Another resource of this apply asks for a ${type.noun} with the same ${type.uniqueBy?.join(", ")}, and the platform would give both the same one. Remove one of the two, or change it.`,
    );
  }
  for (const { id, shown } of snapshot?.objects.values() ?? []) {
    if (tracker.deleted.has(idKey(id)) || !sameUniqueValues(type, shown, wanted)) continue;
    // The list may lag behind a delete.
    const found = await openStore(type, wanted).find(context.api, id);
    if (!found || isUpForTaking(type, found, tracker)) continue;
    throw new ApiError(
      `The platform would make no new ${type.noun}, so nothing was sent.${existsAlready(create, [found])}`,
    );
  }
}

/** For a type with `uniqueBy`: checks that the object which the platform answered with is new, and as it was asked for. */
export async function refuseUnlessNew(
  attempt: Attempt,
  id: string,
  answer: { operation?: Operation; object?: AnyObject },
): Promise<void> {
  const { type, wanted, context, snapshot, tracker } = attempt;
  const { operation } = answer;
  const read = () => awaitFirstSight(openStore(type, wanted), id, context.api).catch(() => undefined);
  const found = answer.object ?? (await read()) ?? (await read());
  if (found && isUpForTaking(type, found, tracker)) return;
  const verdict =
    found &&
    ownership({
      isNamed: true,
      wasThere: snapshot ? false : undefined,
      // The operation's own time is the best to go by, since it comes from the clock that dates the object.
      isNew: madeSince(found, beganAt(operation)) ?? attempt.isNew(found),
      agrees: couldBeFrom(type, found, attempt) && (await matchesTagsAndDetails(attempt, found, context)),
    });
  if (verdict === "ours") return;
  if (found && verdict === "foreign") {
    const differing = differences(type, found, attempt).join(", ");
    const reason =
      differing && attempt.isNew(found)
        ? `The platform answered with a ${type.noun} that differs in ${differing}. It may have ignored that, or somebody else may have made this one a moment before. So it is not in state.`
        : `The platform made nothing, and answered with an older ${type.noun}.`;
    throw disown(attempt, found, reason);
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
  if (type.uniqueBy) return;
  const isFromThisRun = (found: AnyObject) =>
    tracker.claimed.has(idKey(found.id)) || tracker.deleted.has(idKey(found.id));
  const twins = older
    .filter((found) => !isFromThisRun(found))
    .sort((a, b) => (createdTime(b) ?? 0) - (createdTime(a) ?? 0));
  if (twins.length === 0) return;
  // Terraform folds warnings whose summaries are equal, so the IDs go there.
  const ids = twins.slice(0, MOST_IN_SUMMARY).map(({ id }) => id);
  const more = twins.length > ids.length ? ` and ${twins.length - ids.length} more` : "";
  context.warn(
    `An older ${type.noun} has the same arguments: ${ids.join(", ")}${more}`,
    `A run that was killed may have left it behind. But it may as well be in this or another state, or be on its way out under create_before_destroy, and the provider cannot tell. Look for its ID with terraform show before you delete it, or import it:\n${importAdvice(attempt, twins.slice(0, MOST_IN_DETAIL))}`,
  );
}
