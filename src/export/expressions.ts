// Turns the blocks' values into expressions, with references and variables in place of what is not portable.

import { isJsonObject, labelOf, parseJson } from "../engine";
import { type AnyType, type Attribute, isList, isMap, isObject, type Value } from "../framework";
import { canBeLeftOut } from "../framework/generate-config";
import { sortedBy } from "./collections";
import { type Argument, type Expression, listOf, objectOf, type Reference, referenceTo } from "./expression";
import { DataBlock } from "./lookups";
import { canFollow } from "./order";
import type { ResourceBlock } from "./resource-block";
import type { Target, Targets } from "./targets";
import { Variable } from "./variables";

const PUBLIC_ID = /(\b[a-z][a-z\d]*_[1-9A-HJ-NP-Za-km-z]{22}\b)/;

/** `tenant` stands for the tenant's own ID within a document. */
export function writeExpressions(blocks: readonly ResourceBlock[], targets: Targets, tenant: Variable): void {
  // Where two objects name each other, the reference that a create needs is the one that stays.
  const isFixed = (block: ResourceBlock, name: string, { mode, replace }: Attribute) =>
    (mode === "required" || replace !== undefined) && block.rules.holds?.[name] !== "address";
  for (const fixed of [true, false]) {
    for (const block of blocks) {
      for (const [name, attribute] of Object.entries(block.object.type.resource.attributes)) {
        if (isFixed(block, name, attribute) !== fixed) continue;
        const expression = expressionFor(block, name, attribute, targets, tenant);
        if (expression !== null) block.expressions.set(name, expression);
      }
    }
  }
}

function expressionFor(block: ResourceBlock, name: string, attribute: Attribute, targets: Targets, tenant: Variable) {
  const value = block.config[name] ?? null;
  if (block.asked.has(name)) return variablesFor(block, name, attribute);
  if (typeof value !== "string") return literal(attribute.type, value, (text, type) => referenceIn(text, type) ?? text);
  if (block.rules.holds?.[name] === "json") return document(value, idReference);

  const target = targets.of(block, name, value, attribute.type);
  // The other object has this link, so it need not be written here.
  return (target && refer(block, target)) ?? (target && canBeLeftOut(attribute) ? null : value);

  function referenceIn(text: string, type: AnyType) {
    const found = targets.of(block, name, text, type);
    return found && refer(block, found);
  }

  function idReference(id: string) {
    if (id === tenant.fallback) {
      if (!block.variables.includes(tenant)) block.variables.push(tenant);
      return referenceTo(tenant);
    }
    const found = targets.withId(id);
    return found && refer(block, found);
  }
}

/** Undefined if it would close a circle. */
function refer(from: ResourceBlock, { block, attribute }: Target): Reference | undefined {
  if (block instanceof DataBlock) from.lookups.add(block);
  else if (canFollow(from, block)) from.refersTo.add(block);
  else return undefined;
  return referenceTo(block, attribute);
}

function literal(type: AnyType, value: Value, forText: (text: string, type: AnyType) => Expression): Expression {
  if (typeof value === "string") return forText(value, type);
  if (typeof value === "number" || typeof value === "boolean") return value;
  if ("element" in type) {
    const element = (one: Value) => literal(type.element, one, forText);
    if (isList(value)) return listOf(value.map(element), type.kind === "list" && !type.unordered);
    if (isMap(value)) return objectOf(sortedBy([...value], ([key]) => key).map(([key, one]) => [key, element(one)]));
  }
  if (type.kind !== "object" || !isObject(value)) return null;
  const fields = [...type.fields].map(([name, of]): Argument => [name, literal(of, value[name] ?? null, forText)]);
  return objectOf(fields.filter(([, field]) => field !== null));
}

function variablesFor(block: ResourceBlock, name: string, { sensitive }: Attribute): Expression {
  const { type, state } = block.object;
  function ask(subject: string, what: string, fallback: Value): Reference {
    const description = `For the ${labelOf(type.declaration, state)}: ${what}. The import does not need it.`;
    const variable = new Variable(subject, description, fallback === null ? null : "", sensitive === true);
    block.variables.push(variable);
    return referenceTo(variable);
  }
  const value = block.config[name] ?? null;
  const what = block.asked.get(name) ?? name;
  if (!isMap(value)) return ask(name, what, value);
  return objectOf([...value.keys()].sort().map((key) => [key, ask(key, `the value of ${key} in ${what}`, "")]));
}

/** JSON text as a call of `jsonencode`, with references for the IDs within its strings. */
function document(text: string, referenceFor: (id: string) => Reference | undefined): Expression {
  function convert(json: unknown): Expression {
    if (Array.isArray(json)) return listOf(json.map(convert));
    if (isJsonObject(json)) return objectOf(Object.entries(json).map(([key, one]) => [key, convert(one)]));
    if (typeof json !== "string") return typeof json === "number" || typeof json === "boolean" ? json : null;
    const parts = json
      .split(PUBLIC_ID)
      .map((part, index) => (index % 2 === 1 && referenceFor(part)) || part)
      .filter((part) => part !== "");
    if (parts.every((part) => typeof part === "string")) return json;
    return parts.length === 1 ? (parts[0] ?? json) : { kind: "template", parts };
  }
  return text === "" ? text : { kind: "call", name: "jsonencode", argument: convert(parseJson(text)) };
}
