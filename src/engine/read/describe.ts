// What an import of a listed object would put into state, for `terraform query` and for an export.

import type { Schema, Values } from "../../framework";
import { isInReplies, withoutUndefined } from "../codec/fields";
import type { Reading } from "../declare/contexts";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { isRefusal } from "../write/retries";
import { readMore, toState } from "./observe";

export const returnsSecret = ({ attributes }: ObjectType) =>
  Object.entries(attributes).some(
    ([name, attribute]) => attribute.sensitive && !attribute.returnedOnce && isInReplies(name, attribute),
  );

/** A row that may lack something is read again, unless that would fetch a secret. */
export const needsOwnRead = (type: ObjectType): boolean => type.list?.use === "search" && !returnsSecret(type);

export const meansEmptyList = ({ list }: ObjectType, error: unknown): boolean =>
  list?.emptyIf !== undefined && isRefusal(error, list.emptyIf);

/** `place` has the parents. */
export async function importedState(
  type: ObjectType,
  found: AnyObject,
  place: Partial<Values>,
  context: Omit<Reading<Schema>, "importing">,
): Promise<Values> {
  const reading = { ...context, importing: true };
  const known: Values = Object.fromEntries(Object.keys(type.attributes).map((name) => [name, place[name] ?? null]));
  const state = { ...known, ...withoutUndefined(toState(type, found, known, reading)) };
  return { ...state, ...withoutUndefined(await readMore(type, found.id, found, state, reading)) };
}
