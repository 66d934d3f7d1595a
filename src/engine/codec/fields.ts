import { path } from "../../api/endpoint";
import type { Value, Values } from "../../framework";
import type { BoundAttribute } from "../declare/attributes";

const camelCase = (name: string) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function usualField(name: string, { field, local }: BoundAttribute): string | false {
  // A write-only value travels in the field of its plain twin.
  return field ?? (local || /_wo(_version)?$/.test(name) ? false : camelCase(name));
}

/** Where a request has the attribute, if anywhere. */
export function requestField(name: string, attribute: BoundAttribute): string | undefined {
  const { mode, send } = attribute;
  if (mode === "computed" || send === false) return undefined;
  return typeof send === "string" ? send : usualField(name, attribute) || undefined;
}

/** The shape that works the attribute out from a whole reply, if it has one. */
export const replyShape = ({ read }: BoundAttribute) => (typeof read === "object" && "kind" in read ? read : undefined);

/** Where a reply may have the attribute. None if it has a `replyShape`. */
export function replyFields(name: string, attribute: BoundAttribute): readonly string[] {
  return [attribute.read ?? usualField(name, attribute)].flat().filter((field) => typeof field === "string");
}

/** Whether a reply can say anything about the attribute. */
export const isInReplies = (name: string, attribute: BoundAttribute): boolean =>
  replyShape(attribute) !== undefined || replyFields(name, attribute).length > 0;

export const isJsonObject = (json: unknown): json is Record<string, unknown> =>
  typeof json === "object" && json !== null && !Array.isArray(json);

/** Undefined if it is not there. */
export function fieldIn(json: unknown, field: string): unknown {
  const step = (inside: unknown, key: string): unknown =>
    typeof inside === "object" && inside !== null && Object.hasOwn(inside, key) ? Reflect.get(inside, key) : undefined;
  return field.includes(".") ? field.split(".").reduce(step, json) : step(json, field);
}

export const valueIn = (values: Partial<Values>, name: string): Value => values[name] ?? null;

export const withoutUndefined = (values: Partial<Values>): Values =>
  Object.fromEntries(Object.entries(values).filter((entry): entry is [string, Value] => entry[1] !== undefined));

export const pick = (values: Partial<Values>, names: readonly string[]): Partial<Values> =>
  Object.fromEntries(names.filter((name) => name in values).map((name) => [name, values[name]]));

export function textIn(values: Partial<Values>, name: string): string | null {
  const value = values[name];
  return typeof value === "string" ? value : null;
}

const PLACEHOLDER = /\{(\w+)\}/g;

/** The attributes that a template such as `/dns/zones/{zone_id}/records` names. */
export const namesIn = (template: string): string[] => [...template.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);

/** Each value stays one segment of the path. */
export const fillPath = (template: string, values: Partial<Values>): string =>
  template.replace(PLACEHOLDER, (_, name: string) => path`${textIn(values, name)}`);
