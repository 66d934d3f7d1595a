import type { AnyType, NestedSchema, Schema, Type } from "./schema";
import type { Dynamic, Unknown } from "./value";
import type { Plan, State } from "./views";

export type { AnyType, Type };

export const string: Type<string> = { kind: "string" };
export const number: Type<number> = { kind: "number" };
export const bool: Type<boolean> = { kind: "bool" };
export const dynamic: Type<Dynamic> = { kind: "dynamic" };

/** A string with several spellings of one value, such as an ID or an address. */
export const spelled = (same: (a: string, b: string) => boolean): Type<string> => ({ kind: "string", same });

/** Lets a computed attribute, or an element of a collection, be null. */
export const nullable = <T, L>(type: Type<T, L>): Type<T | null, L | null> => ({ ...type, nullable: true });

export const listOf = <T, L>(element: Type<T, L>): Type<readonly T[], readonly (L | Unknown)[]> => ({
  kind: "list",
  element,
});

export const unorderedListOf = <T, L>(element: Type<T, L>): Type<readonly T[], readonly (L | Unknown)[]> => ({
  kind: "list",
  element,
  unordered: true,
});

export const setOf = <T, L>(element: Type<T, L>): Type<readonly T[], readonly (L | Unknown)[]> => ({
  kind: "set",
  element,
});

export const mapOf = <T, L>(element: Type<T, L>): Type<ReadonlyMap<string, T>, ReadonlyMap<string, L | Unknown>> => ({
  kind: "map",
  element,
});

/** Nested attributes, written `name = { … }`. Wrap it in `listOf`, `setOf` or `mapOf` for several. */
export const object = <S extends NestedSchema>(attributes: S): Type<State<S>, Plan<S>> => objectType(attributes);

const objectTypes = new WeakMap<Schema, AnyType>();

export function objectType(attributes: Schema): AnyType {
  let type = objectTypes.get(attributes);
  if (!type) {
    const fields = new Map(Object.entries(attributes).map(([name, attribute]) => [name, attribute.type]));
    type = { kind: "object", fields, attributes };
    objectTypes.set(attributes, type);
  }
  return type;
}

/** The attributes nested in a type, directly or as the elements of a collection. */
export function nestedSchema(type: AnyType): Schema | undefined {
  const inner = "element" in type ? type.element : type;
  return inner.kind === "object" ? inner.attributes : undefined;
}
