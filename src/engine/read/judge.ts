import { ApiError } from "../../api/api-error";
import type { Values } from "../../framework";
import { equivalent } from "../../framework/equality";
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
