import { type AnyType, listOf, object, type Type } from "./types";

/** One mode for each attribute, so that an illegal mix of protocol flags cannot be written. */
export type Mode = "required" | "optional" | "defaulted" | "optionalComputed" | "computed" | "writeOnly";

export interface Options<T> {
  /** Why the value is fixed at creation, such as "the platform cannot move a subnet". A change replaces the object. */
  readonly replace?: string;
  /** Narrows `replace`, between known values. By default only a change between null and empty is spared. */
  replaceIf?(planned: T | null, prior: T | null): boolean;
  /** A value of the platform's that no update alters. Without this or `changesWith`, any update makes it unknown. */
  readonly stable?: true;
  /** A value of the platform's that only a change of these attributes alters. */
  readonly changesWith?: readonly string[];
  /** Lives in state alone: a change of such attributes and no others is stored without calling `update`. */
  readonly local?: true;
  readonly sensitive?: true;
  readonly deprecated?: true;
  /** Says what is wrong, in a sentence that has the cure. It only sees wholly known values that are not null. */
  check?(value: T): string | undefined;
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

const withMode =
  <M extends Mode>(mode: M) =>
  <T, L>(type: Type<T, L>, doc: string, options?: Options<NoInfer<T>>): Attribute<M, T, L> => ({
    mode,
    type,
    doc,
    ...options,
  });

export const required = withMode("required");
export const optional = withMode("optional");
/** The user may set it; otherwise the platform chooses. */
export const optionalComputed = withMode("optionalComputed");
export const computed = withMode("computed");
/** Reaches `create` and `update`, and is never stored. */
export const writeOnly = withMode("writeOnly");

export const defaulted = <T extends string | number | boolean>(
  type: Type<T>,
  fallback: NoInfer<T>,
  doc: string,
  options?: Options<NoInfer<T>>,
): Attribute<"defaulted", T, T> => ({ mode: "defaulted", type, doc, fallback, ...options });

const asBlock = <A extends Attribute>(attribute: A): A => ({ ...attribute, block: true });

/** A block that is written `name { … }` at most once. */
export const block = <S extends NestedSchema>(attributes: S, doc: string, options?: Pick<Options<never>, "local">) =>
  asBlock(optional(object(attributes), doc, options));

/** A block that may be repeated. Left out, it is an empty list. */
export const blocks = <S extends NestedSchema>(attributes: S, doc: string) =>
  asBlock(required(listOf(object(attributes)), doc));

export const isComputed = ({ mode }: Attribute): boolean =>
  mode === "computed" || mode === "optionalComputed" || mode === "defaulted";

export type Owner = "reconciled" | "create-only" | "write-only" | "state-only" | "observed";

export function ownerOf(attribute: Attribute): Owner {
  if (attribute.mode === "computed") return "observed";
  if (attribute.mode === "writeOnly") return "write-only";
  if (attribute.replace) return "create-only";
  return attribute.local ? "state-only" : "reconciled";
}

/** What an attribute holds when nothing was stored for it. */
export function absentValue({ block, type, fallback }: Attribute): string | number | boolean | null | [] {
  const shape: AnyType = type;
  return block && shape.kind === "list" ? [] : (fallback ?? null);
}
