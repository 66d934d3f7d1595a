import type { AnyType } from "./schema";

/** A value that Terraform will only learn during apply. */
export const UNKNOWN: unique symbol = Symbol("unknown");
export type Unknown = typeof UNKNOWN;

/** Lists, sets and tuples are arrays; maps are `Map`s, because their keys are users' text; objects are plain. */
export type Value =
  null | Unknown | string | number | boolean | readonly Value[] | ReadonlyMap<string, Value> | Values | Dynamic;

export interface Values {
  readonly [name: string]: Value;
}

/** A value of type `dynamic`, which carries its own type. */
export interface Dynamic {
  readonly [DYNAMIC_TYPE]: AnyType;
  readonly value: Value;
}
export const DYNAMIC_TYPE: unique symbol = Symbol("type");

/** Where a value sits: attribute names, list indexes and map keys. */
export type Step = string | number | { readonly key: string };
export type Path = readonly Step[];

export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);
export const isMap = (value: Value): value is ReadonlyMap<string, Value> => value instanceof Map;
export const isDynamic = (value: Value): value is Dynamic =>
  typeof value === "object" && value !== null && DYNAMIC_TYPE in value;
export const isObject = (value: Value): value is Values =>
  typeof value === "object" && value !== null && !isList(value) && !isMap(value) && !isDynamic(value);

/** `T` once no unknown is left in it, at any depth. */
export type Known<T> = T extends Unknown
  ? never
  : T extends ReadonlyMap<string, infer Element>
    ? ReadonlyMap<string, Known<Element>>
    : T extends readonly (infer Element)[]
      ? readonly Known<Element>[]
      : T extends object
        ? { readonly [K in keyof T]: Known<T[K]> }
        : T;

export function isKnown<T>(value: T): value is T & Known<T> {
  if (typeof value !== "object" || value === null) return value !== UNKNOWN;
  return (value instanceof Map ? [...value.values()] : Object.values(value)).every(isKnown);
}

/** Null, `""`, `[]` or `{}`: the spellings of "nothing". */
export const isBlank = (value: Value): boolean =>
  value === null || value === "" || (isList(value) && value.length === 0) || (isMap(value) && value.size === 0);

export const formatPath = (path: Path): string =>
  path
    .map((step, index) => {
      if (typeof step === "string") return index === 0 ? step : `.${step}`;
      return `[${typeof step === "number" ? step : JSON.stringify(step.key)}]`;
    })
    .join("");
