import type { AnyType } from "./types";
import { DYNAMIC_TYPE, isDynamic, isList, isMap, isObject, UNKNOWN, type Value } from "./value";
import { childAt, mapChildren } from "./walk";
import { wireType } from "./wire-type";

/** Whether two values mean the same: sets in any order, strings in any spelling. An unknown equals nothing. */
export function equivalent(type: AnyType, a: Value, b: Value): boolean {
  if (a === UNKNOWN || b === UNKNOWN) return false;
  if (typeof a === "string" && typeof b === "string") {
    return a === b || a.normalize() === b.normalize() || (type.kind === "string" && type.same?.(a, b) === true);
  }
  if (isList(a) && isList(b)) {
    if (type.kind === "set" || (type.kind === "list" && type.unordered)) {
      const within = (all: readonly Value[]) => (one: Value) => all.some((x) => equivalent(type.element, one, x));
      return a.every(within(b)) && b.every(within(a));
    }
    return a.length === b.length && a.every((child, index) => equivalentAt(type, index, child, b[index] ?? null));
  }
  if (isMap(a) && isMap(b) && type.kind === "map") {
    const agrees = ([key, child]: [string, Value]) => b.has(key) && equivalent(type.element, child, b.get(key) ?? null);
    return a.size === b.size && [...a].every(agrees);
  }
  if (isObject(a) && isObject(b) && type.kind === "object") {
    return [...type.fields].every(([name, field]) => equivalent(field, a[name] ?? null, b[name] ?? null));
  }
  if (isDynamic(a) && isDynamic(b)) {
    const sameType = JSON.stringify(wireType(a[DYNAMIC_TYPE])) === JSON.stringify(wireType(b[DYNAMIC_TYPE]));
    return sameType && equivalent(a[DYNAMIC_TYPE], a.value, b.value);
  }
  return a === b;
}

function equivalentAt(type: AnyType, index: number, a: Value, b: Value): boolean {
  const element = type.kind === "tuple" ? type.elements[index] : "element" in type ? type.element : undefined;
  return element !== undefined && equivalent(element, a, b);
}

/** `fresh`, with every part that means the same as in `prior` spelled as it is there. */
export function respell(type: AnyType, fresh: Value, prior: Value): Value {
  if (equivalent(type, fresh, prior)) return prior;
  return mapChildren(type, fresh, (childType, child, step) => {
    if (type.kind !== "set") return respell(childType, child, childAt(prior, step));
    return (isList(prior) ? prior.find((old) => equivalent(childType, child, old)) : undefined) ?? child;
  });
}
