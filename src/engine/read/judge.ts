import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import type { Values } from "../../framework";
import { equivalent } from "../../framework/equality";
import { textIn } from "../codec/fields";
import { type AnyObject, idOf, type ObjectType } from "../declare/object-type";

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

const isIdShown = ({ attributes }: ObjectType) => attributes.id !== undefined && attributes.id.read !== false;

/** Whether state has what tells a keyed object from a later one with its key: its own ID, or its time of creation. */
export const canTellSuccessor = (type: ObjectType, stored: Partial<Values>): boolean =>
  type.key !== undefined && Boolean(stored.created_at || (isIdShown(type) && stored.id));

/** Whether a row with our object's key is one that was made after ours had gone. */
export function isSuccessor(type: ObjectType, row: AnyObject, stored: Partial<Values>): boolean {
  if (!canTellSuccessor(type, stored)) return false;
  const ids = [stored, row.shown].map((values) => textIn(values, "id"));
  if (isIdShown(type) && ids.every((id) => id && !id.startsWith("operation:"))) return !sameId(ids[0], ids[1]);
  // Replies give one time with or without its fraction of a second. An earlier time is a read that lags.
  const [ours = Infinity, shown = 0] = [stored, row.shown].map((values) =>
    Date.parse(textIn(values, "created_at") ?? ""),
  );
  return Math.floor(shown / 1000) > Math.floor(ours / 1000);
}
