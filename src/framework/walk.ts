import type { AnyType } from "./types";
import { DYNAMIC_TYPE, isDynamic, isList, isMap, isObject, type Step, type Value } from "./value";

/** Rebuilds a collection or an object from its children. Any other value comes back as it is. */
export function mapChildren(
  type: AnyType,
  value: Value,
  visit: (childType: AnyType, child: Value, step: Step) => Value,
): Value {
  if (isDynamic(value)) return { ...value, value: mapChildren(value[DYNAMIC_TYPE], value.value, visit) };
  if (isList(value) && type.kind === "tuple") {
    return type.elements.map((element, index) => visit(element, value[index] ?? null, index));
  }
  if (isList(value) && "element" in type) return value.map((child, index) => visit(type.element, child, index));
  if (isMap(value) && "element" in type) {
    return new Map([...value].map(([key, child]) => [key, visit(type.element, child, { key })]));
  }
  if (isObject(value) && type.kind === "object") {
    return Object.fromEntries([...type.fields].map(([name, field]) => [name, visit(field, value[name] ?? null, name)]));
  }
  return value;
}

/** The child at one step, or null if there is none. */
export function childAt(value: Value, step: Step): Value {
  if (typeof step === "number") return isList(value) ? (value[step] ?? null) : null;
  if (typeof step === "string") return isObject(value) ? (value[step] ?? null) : null;
  return isMap(value) ? (value.get(step.key) ?? null) : null;
}
