import type { Attribute, Schema } from "./attributes";
import { equivalent } from "./equality";
import { isEmpty, sameWhenReconciled } from "./reconcile";
import { type AnyType, nestedSchema } from "./types";
import { isKnown, isList, isMap, isObject, type Path, type Step, UNKNOWN, type Value } from "./value";
import { childAt } from "./walk";

/**
 * The paths of the create-only attributes that change, at any depth. Elements of a list pair by index, and those of a
 * map by key. An element that is added or removed is compared with null.
 */
export function replacements(schema: Schema, planned: Value, prior: Value, path: Path = []): Path[] {
  return Object.entries(schema).flatMap(([name, attribute]) => {
    // An unknown object may hide a change of any attribute in it.
    const after = planned === UNKNOWN ? UNKNOWN : childAt(planned, name);
    const before = childAt(prior, name);
    if (attribute.replace) return replaces(attribute, after, before) ? [[...path, name]] : [];
    return nestedReplacements(attribute.type, after, before, [...path, name]);
  });
}

/** A path only leads into what exists on both sides, and never into a set. Otherwise it ends at the container. */
function nestedReplacements(type: AnyType, after: Value, before: Value, path: Path): Path[] {
  const schema = nestedSchema(type);
  if (!schema) return [];
  if (type.kind === "object" || after === UNKNOWN) {
    const inside = replacements(schema, after, before, path);
    return inside.length > 0 && !(isObject(after) && isObject(before)) ? [path] : inside;
  }
  if (type.kind === "set") return setIsReplaced(schema, elementsOf(after), elementsOf(before)) ? [path] : [];

  const steps = new Map([...stepsOf(after), ...stepsOf(before)].map((step) => [JSON.stringify(step), step]));
  const inside: Path[] = [];
  for (const step of steps.values()) {
    const planned = childAt(after, step);
    const prior = childAt(before, step);
    const found = replacements(schema, planned, prior, [...path, step]);
    if (found.length > 0 && !(isObject(planned) && isObject(prior))) return [path];
    inside.push(...found);
  }
  return inside;
}

/** A set's elements have no position, so each needs a partner of its own with the same create-only values. */
function setIsReplaced(schema: Schema, after: readonly Value[], before: readonly Value[]): boolean {
  const differ = (planned: Value, prior: Value) => replacements(schema, planned, prior).length > 0;
  const unpaired = [...before];
  for (const planned of after) {
    const partner = unpaired.findIndex((prior) => !differ(planned, prior));
    if (partner >= 0) unpaired.splice(partner, 1);
    else if (differ(planned, null)) return true;
  }
  return unpaired.some((prior) => differ(null, prior));
}

const elementsOf = (value: Value): readonly Value[] => (isList(value) ? value : []);

const stepsOf = (value: Value): Step[] =>
  isMap(value) ? [...value.keys()].map((key) => ({ key })) : [...elementsOf(value).keys()];

function replaces(attribute: Attribute, after: Value, before: Value): boolean {
  if (equivalent(attribute.type, after, before)) return false;
  // An update cannot become a replacement at apply, so an unknown must ask for one now.
  if (!isKnown(after)) return true;
  if (attribute.replaceIf) return attribute.replaceIf(after, before);
  return !(isEmpty(after) && isEmpty(before)) && !sameWhenReconciled(attribute.type, after, before);
}
