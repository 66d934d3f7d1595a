import type { YamlNode } from "../yaml/node";

// One tree of fields gives a format's types, its decoding, its merging and its JSON.

export interface FieldOptions {
  /** The first fcos 1.x that has the field. */
  since?: number;
  fcosOnly?: true;
  /** When the field is written. By default a scalar is written when set, a list when not empty, an object always. */
  write?: "set" | "nonzero" | "always" | "never";
  /** Documents cannot set it. */
  derived?: true;
  /** The name in JSON, where it is not the name in camelCase. */
  json?: string;
}

export interface ListOptions extends FieldOptions {
  /** What identifies an item: the first of these fields that it sets. A string identifies itself. */
  key?: readonly string[];
  /** Items have no identity: they may repeat, and merging adds them up. */
  appendOnly?: true;
  /** An identity may be in only one of the sibling lists that set this. */
  sharesKeys?: true;
  /** In a merge, an item without this field removes the item that it matches. */
  removesWithout?: string;
}

export type ScalarShape = FieldOptions & { kind: "string" | "bytes" | "integer" | "boolean" };
export type ListShape = ListOptions & { kind: "list"; item: Shape };
export type ObjectShape = FieldOptions & { kind: "object"; fields: ReadonlyMap<string, Shape> };
export type Shape = ScalarShape | ListShape | ObjectShape;

/** Where in which document an object was written. */
export interface Place {
  node: YamlNode;
  path: readonly (string | number)[];
  /** The place of the object that this one was merged into. */
  under?: Place;
}

export const PLACE = Symbol("place");
export interface Placed {
  [PLACE]?: Place;
}

/** An object as the code that walks a shape sees it. */
export type Values = Placed & Record<string, unknown>;

export const isValues = (value: unknown): value is Values => typeof value === "object" && value !== null;
export const asValues = (value: unknown): Values => (isValues(value) ? value : {});
export const asList = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : []);

interface Typed<T> {
  readonly phantom?: T;
}
export type ValueOf<F> = F extends Typed<infer T> ? T : never;
export type ObjectField<T> = ObjectShape & Typed<T>;

const scalar =
  <T>(kind: ScalarShape["kind"]) =>
  (options?: FieldOptions): ScalarShape & Typed<T> => ({ kind, ...options });

export const string = scalar<string>("string");
export const bytes = scalar<Buffer>("bytes");
export const integer = scalar<number>("integer");
export const boolean = scalar<boolean>("boolean");

export const list = <T>(item: Shape & Typed<T>, options?: ListOptions): ListShape & Typed<T[]> => ({
  kind: "list",
  item,
  ...options,
});

/** The fields are in the order of the JSON. */
export const object = <F extends Record<string, Shape>>(
  fields: F,
  options?: FieldOptions,
): ObjectField<Placed & { [K in keyof F]?: ValueOf<F[K]> }> => ({
  kind: "object",
  fields: new Map(Object.entries(fields)),
  ...options,
});

export function identityOf({ key = [] }: ListShape, item: unknown): string {
  if (!isValues(item)) return String(item);
  const name = key.find((name) => item[name]);
  return name ? `${name}:${item[name]}` : "";
}
