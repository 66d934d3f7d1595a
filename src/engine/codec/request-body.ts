import { type AnyType, isBlank, isList, isMap, isObject, type Value, type Values } from "../../framework";
import type { BoundAttribute, BoundSchema } from "../declare/attributes";
import { isJsonObject, requestField } from "./fields";

export type Body = Record<string, unknown>;

/** The value to send for an attribute. Its write-only twin stands in for it. */
export const valueToSend = (input: Partial<Values>, name: string): Value => input[`${name}_wo`] ?? input[name] ?? null;

/** Every argument that has a value. */
export function wholeBody(schema: BoundSchema, input: Partial<Values>): Body {
  const body: Body = {};
  for (const [name, attribute] of Object.entries(schema)) {
    const field = requestField(name, attribute);
    const value = valueToSend(input, name);
    if (!field || value === null || (isBlank(value) && !attribute.emptyCounts)) continue;
    setField(body, field, toJson(attribute, value));
  }
  return body;
}

/** These arguments, with those that have been removed cleared. */
export function partialBody(schema: BoundSchema, input: Partial<Values>, names: readonly string[]): Body {
  const body: Body = {};
  for (const [name, attribute] of Object.entries(schema)) {
    const field = requestField(name, attribute);
    const value = valueToSend(input, name);
    // Null leaves the choice to the platform there.
    if (!field || !names.includes(name) || (value === null && attribute.mode === "optionalComputed")) continue;
    setField(body, field, value === null ? clearingJson(attribute) : toJson(attribute, value));
  }
  return body;
}

/** What an update sends once the value is removed. */
export function clearingJson({ send, type: { kind } }: BoundAttribute): unknown {
  if (typeof send === "function") return send(null);
  if (kind === "list" || kind === "set") return [];
  return kind === "string" ? "" : kind === "map" ? {} : kind === "bool" ? false : null;
}

const toJson = (attribute: BoundAttribute, value: Value) =>
  typeof attribute.send === "function" ? attribute.send(value) : jsonOf(attribute.type, value);

function jsonOf(type: AnyType, value: Value): unknown {
  if (type.kind === "object" && type.attributes && isObject(value)) return wholeBody(type.attributes, value);
  if (!("element" in type)) return value;
  if (isMap(value)) return new Map([...value].map(([key, one]) => [key, jsonOf(type.element, one)]));
  return isList(value) ? value.map((one) => jsonOf(type.element, one)) : value;
}

function setField(body: Body, field: string, json: unknown): void {
  const [first = field, ...rest] = field.split(".");
  if (rest.length === 0) {
    body[first] = json;
    return;
  }
  const existing = body[first];
  const inner = isJsonObject(existing) ? existing : {};
  body[first] = inner;
  setField(inner, rest.join("."), json);
}
