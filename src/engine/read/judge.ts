import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import type { Values } from "../../framework";
import { equivalent } from "../../framework/equality";
import { textIn } from "../codec/fields";
import { type AnyObject, idOf, type ObjectType } from "../declare/object-type";
import { isPendingCreate } from "../tracking/pending-id";

/** The object exists, but another resource type manages it. */
export class OtherType extends ApiError {}

export const showsValue = ({ attributes }: ObjectType, { shown }: AnyObject, name: string, known: Partial<Values>) =>
  attributes[name] !== undefined && equivalent(attributes[name].type, shown[name] ?? null, known[name] ?? null);

/**
 * The one judgement of a row, whether a read, a list or a type's own `find` gave it. `expected` has what names the
 * object or its parents. An error says that the row is another object.
 */
export function judgeRow(type: ObjectType, row: AnyObject, expected: Partial<Values>): "present" | "gone" | ApiError {
  const isOther = (name: string) => expected[name] && row.shown[name] && !showsValue(type, row, name, expected);
  if (Object.keys(expected).some(isOther)) {
    const asked = idOf(type, expected);
    return new ApiError(`Asked for ${asked}, the platform answered with another ${type.noun}.`);
  }
  const own = type.judge?.(row);
  if (own === "gone" || type.statuses?.deleted?.includes(row.status ?? "")) return "gone";
  return typeof own === "object" ? new OtherType(own.otherType) : "present";
}

/** For a short cut: undefined if the judgement throws, which leaves the error for a real read to give. */
export function unlessRefused<T>(judge: () => T): T | undefined {
  try {
    return judge();
  } catch (error) {
    if (error instanceof ApiError) return undefined;
    throw error;
  }
}

const isIdShown = ({ attributes }: ObjectType) => attributes.id !== undefined && attributes.id.read !== false;

/** Whether state has what tells a keyed object from a later one with its key: its own ID, or its time of creation. */
export const canTellSuccessor = (type: ObjectType, stored: Partial<Values>): boolean =>
  type.key !== undefined && Boolean(stored.created_at || (isIdShown(type) && stored.id));

/** How a row with our object's key was made, against the object in state. */
export function generationOf(type: ObjectType, row: AnyObject, stored: Partial<Values>): "same" | "earlier" | "later" {
  if (!canTellSuccessor(type, stored)) return "same";
  const ids = [stored, row.shown].map((values) => textIn(values, "id"));
  if (isIdShown(type) && ids.every(Boolean) && !isPendingCreate(stored))
    return sameId(ids[0], ids[1]) ? "same" : "later";
  // Replies give one time with or without its fraction of a second.
  const secondOf = (values: Partial<Values>) => Math.floor(Date.parse(textIn(values, "created_at") ?? "") / 1000);
  const gap = secondOf(row.shown) - secondOf(stored);
  return gap > 0 ? "later" : gap < 0 ? "earlier" : "same";
}

/** It cannot have come after ours, so it does not show that ours is gone either. */
export const madeBeforeOurs = ({ noun }: ObjectType, { createdAt }: AnyObject) =>
  new ApiError(
    `The ${noun} that the platform shows was made at ${createdAt}, before the one in state, so it is left alone. Check that the credential is for the right tenant, and try again. If that ${noun} is yours, remove the entry with terraform state rm and import it.`,
    { retryable: true },
  );
