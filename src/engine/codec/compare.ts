// Whether an object shows what was sent.

import type { Tags } from "../../api/shapes";
import { isBlank, isList, isObject, type Schema, type Value, type Values } from "../../framework";
import { equivalent } from "../../framework/equality";
import type { BoundAttribute, BoundSchema } from "../declare/attributes";
import type { ByName } from "../declare/declaration";
import type { AnyObject, ObjectType } from "../declare/object-type";
import { requestField } from "./fields";
import { valueToSend } from "./request-body";

interface Sent {
  readonly wanted: Values;
  readonly tags?: Tags;
}

/** The arguments in which an object is not what this create would have made. */
export function differences(type: ObjectType, found: AnyObject, { wanted, tags }: Sent, isFinished = false): string[] {
  const own = type.matches?.(found, wanted, isFinished) ?? true;
  const differing = differingAttributes(type.attributes, found.shown, wanted, typeof own === "object" ? own : {});
  if ([...(tags ?? [])].some(([key, value]) => found.tags && found.tags.get(key) !== value)) differing.push("tags");
  if (!own) differing.push("how it is used");
  return differing;
}

export const couldBeFrom = (type: ObjectType, found: AnyObject, sent: Sent): boolean =>
  !hasOtherName(type, found, sent.wanted) && differences(type, found, sent).length === 0;

/** A quick test that rules out most of a large tenant. */
export const hasOtherName = ({ attributes: { name } }: ObjectType, found: AnyObject, wanted: Values): boolean =>
  name !== undefined && contradicts(name, found.shown.name, wanted.name ?? null);

/** `decided` says for some attributes whether they agree, and those are not compared. */
export function differingAttributes(
  schema: BoundSchema,
  shown: Partial<Values>,
  wanted: Values,
  decided: ByName<Schema, boolean> = {},
): string[] {
  const agrees = ([name, attribute]: [string, BoundAttribute]) =>
    decided[name] ?? !(requestField(name, attribute) && contradicts(attribute, shown[name], valueToSend(wanted, name)));
  return Object.entries(schema).flatMap((entry) => (agrees(entry) ? [] : entry[0]));
}

export const isUnset = (value: Value) => isBlank(value) || value === false;

/** An object that is still being built may not show everything yet, so only a contradiction counts. */
function contradicts(attribute: BoundAttribute, shown: Value | undefined, wanted: Value): boolean {
  if (shown === undefined) return false;
  if (wanted === null || (isBlank(wanted) && !attribute.emptyCounts)) {
    const platformChooses = attribute.mode === "optionalComputed" || attribute.showDrift !== undefined;
    return !platformChooses && !isUnset(shown);
  }
  if (shown === null && attribute.mode === "optionalComputed") return false;
  return !isAsSent(attribute, shown, wanted);
}

/** Whether a value that the platform shows is the one that was sent, apart from what it fills in or leaves out. */
export function isAsSent({ type }: Pick<BoundAttribute, "type">, shown: Value, sent: Value): boolean {
  if (isUnset(shown) && isUnset(sent)) return true;
  if (type.kind === "object" && type.attributes && isObject(shown) && isObject(sent)) {
    return differingAttributes(type.attributes, shown, sent).length === 0;
  }
  if ("element" in type && type.element.kind === "object" && isList(shown) && isList(sent)) {
    const isShown = (one: Value) => shown.some((other) => isAsSent({ type: type.element }, other, one));
    return shown.length === sent.length && sent.every(isShown);
  }
  return equivalent(type, shown, sent);
}
