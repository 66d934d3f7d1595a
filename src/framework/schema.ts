// Types and attributes are defined in terms of each other. types.ts and attributes.ts build them.

type Kind =
  | {
      readonly kind: "string";
      /** Whether two texts spell one value. The spelling that Terraform already has then stays. */
      same?(a: string, b: string): boolean;
    }
  | { readonly kind: "number" | "bool" | "dynamic" }
  | {
      readonly kind: "list" | "set" | "map";
      readonly element: AnyType;
      /** For a list whose order means nothing. The order that Terraform already has then stays. */
      readonly unordered?: true;
    }
  | { readonly kind: "tuple"; readonly elements: readonly AnyType[] }
  | {
      readonly kind: "object";
      readonly fields: ReadonlyMap<string, AnyType>;
      /** Set when the fields are declared attributes, with modes and descriptions of their own. */
      readonly attributes?: Schema;
    };

export type AnyType = Kind & { readonly nullable?: true };

/** A Terraform type whose values are `T`. `Loose` is `T` with unknowns inside: a known map can hold one. */
export type Type<T, Loose = T> = AnyType & { readonly phantom?: { known: T; loose: Loose } };

/** One mode for each attribute, so that an illegal mix of protocol flags cannot be written. */
export type Mode = "required" | "optional" | "defaulted" | "optionalComputed" | "computed" | "writeOnly";

export interface Options<T> {
  /** Why the value is fixed at creation, such as "the platform cannot move a subnet". A change replaces the object. */
  readonly replace?: string;
  /** Decides whether a change between known values replaces. By default all do, except between null and empty. */
  replaceIf?(planned: T | null, prior: T | null): boolean;
  /** The attributes whose change makes a computed value unknown. Left out, any update does. */
  readonly changesWith?: readonly string[];
  /** Lives in state alone: a change of such attributes and no others is stored without calling `update`. */
  readonly local?: true;
  /** An empty value means something other than null, so a read tells the two apart. */
  readonly emptyCounts?: true;
  /** For an optional attribute: a plan may keep its stored value where the configuration has none. */
  readonly mayBeKept?: true;
  readonly sensitive?: true;
  readonly deprecated?: true;
  /** Returns a message that says what is wrong and how to fix it. It only sees wholly known values that are not null. */
  check?(value: NonNullable<T>): string | undefined;
}

export interface Attribute<M extends Mode = Mode, T = unknown, L = unknown> extends Options<T> {
  readonly mode: M;
  readonly type: Type<T, L>;
  readonly doc: string;
  readonly fallback?: string | number | boolean;
  readonly block?: true;
}

export type Schema = { readonly [name: string]: Attribute };
/** Write-only attributes stand at the top level, where the framework nulls them. */
export type NestedSchema = { readonly [name: string]: Attribute<Exclude<Mode, "writeOnly">> };
