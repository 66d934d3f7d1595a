import { type Attribute, absentValue } from "./attributes";
import { equivalent, respell } from "./equality";
import { type AnyType, nestedSchema } from "./types";
import { isBlank, isList, isObject, type Value } from "./value";
import { childAt, mapChildren } from "./walk";

/** Blank, or a nested object in which nothing is set. */
export const isEmpty = (value: Value): boolean =>
  isObject(value) ? Object.values(value).every(isEmpty) : isBlank(value);

/** The value to store for an observed one. Another spelling of `prior`, such as null for `[]`, is no change. */
export function reconcile(attribute: Attribute, observed: Value, prior: Value): Value {
  const { mode, type } = attribute;
  if (mode === "computed") return respell(type, observed, prior);
  const mayBeConfigured = mode === "optional" || (mode !== "defaulted" && prior !== null);
  if (mayBeConfigured && !attribute.emptyCounts && isEmpty(observed) && isEmpty(prior)) return prior;
  return reconcileNested(type, observed, prior) ?? absentValue(attribute);
}

/** Whether the two differ in spelling alone, counting null against empty in nested attributes. */
export const sameWhenReconciled = (type: AnyType, observed: Value, prior: Value): boolean =>
  equivalent(type, reconcileNested(type, observed, prior), prior);

function reconcileNested(type: AnyType, observed: Value, prior: Value): Value {
  const schema = nestedSchema(type);
  if (!schema) return respell(type, observed, prior);
  if (equivalent(type, observed, prior)) return prior;
  return mapChildren(type, observed, (childType, child, step) => {
    const attribute = typeof step === "string" ? schema[step] : undefined;
    if (attribute) return reconcile(attribute, child, childAt(prior, step));
    if (type.kind !== "set") return reconcileNested(childType, child, childAt(prior, step));
    const match = isList(prior) ? prior.find((old) => sameWhenReconciled(childType, child, old)) : undefined;
    return match ?? reconcileNested(childType, child, null);
  });
}
