import type { AnyType, Attribute, Mode, NestedSchema, Options, Schema, Type } from "./schema";
import { listOf, object } from "./types";

export type { Attribute, Mode, NestedSchema, Options, Schema };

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
