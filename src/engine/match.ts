import type { Tags } from "../api/shapes";
import { isBlank, isList, isObject, type Value, type Values } from "../framework";
import { equivalent } from "../framework/equality";
import type { BoundAttribute, BoundSchema } from "./attributes";
import { requestField } from "./fields";
import type { AnyFound, ObjectType } from "./object-type";
import { valueToSend } from "./request-body";

/** The arguments in which an object is not what a create with `wanted` would have made. */
export function differences(type: ObjectType, found: AnyFound, wanted: Values, tags?: Tags): string[] {
  const later = type.sentLater?.(wanted) ?? [];
  const differing = differingAttributes(type.attributes, found.shown, wanted).filter((name) => !later.includes(name));
  if ([...(tags ?? [])].some(([key, value]) => found.tags && found.tags.get(key) !== value)) differing.push("tags");
  if (type.matches?.(found, wanted) === false) differing.push("how it is used");
  return differing;
}

export function couldBeFrom(type: ObjectType, found: AnyFound, wanted: Values, tags?: Tags): boolean {
  return !hasOtherName(type, found, wanted) && differences(type, found, wanted, tags).length === 0;
}

/** A quick test that rules out most of a large tenant. */
export function hasOtherName({ attributes: { name } }: ObjectType, found: AnyFound, wanted: Values): boolean {
  return name !== undefined && contradicts(name, found.shown.name, wanted.name ?? null);
}

export const differingAttributes = (schema: BoundSchema, shown: Partial<Values>, wanted: Values): string[] =>
  Object.entries(schema)
    .filter(([name, attribute]) => requestField(name, attribute))
    .filter(([name, attribute]) => contradicts(attribute, shown[name], valueToSend(wanted, name)))
    .map(([name]) => name);

const isUnset = (value: Value) => isBlank(value) || value === false;

/** An object that is still being built may not show everything yet, so only a contradiction counts. */
function contradicts(attribute: BoundAttribute, shown: Value | undefined, wanted: Value): boolean {
  if (shown === undefined) return false;
  if (attribute.matches) return shown !== null && !attribute.matches(shown, wanted);
  if (wanted === null || (isBlank(wanted) && !attribute.sendEmpty)) {
    const platformChooses = attribute.mode === "optionalComputed" || attribute.showDrift !== undefined;
    return !platformChooses && !isUnset(shown);
  }
  if (shown === null && attribute.mode === "optionalComputed") return false;
  return !means(attribute, shown, wanted);
}

/** Whether a value that the platform shows is the one that was sent, apart from what it fills in or leaves out. */
export function means({ type }: Pick<BoundAttribute, "type">, shown: Value, sent: Value): boolean {
  if (isUnset(shown) && isUnset(sent)) return true;
  if (type.kind === "object" && type.attributes && isObject(shown) && isObject(sent)) {
    return differingAttributes(type.attributes, shown, sent).length === 0;
  }
  if ("element" in type && type.element.kind === "object" && isList(shown) && isList(sent)) {
    const isShown = (one: Value) => shown.some((other) => means({ type: type.element }, other, one));
    return shown.length === sent.length && sent.every(isShown);
  }
  return equivalent(type, shown, sent);
}
