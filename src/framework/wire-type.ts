import type { AnyType } from "./types";

/** A type as Terraform writes it in JSON. */
export type WireType =
  | "string"
  | "number"
  | "bool"
  | "dynamic"
  | readonly ["list" | "set" | "map", WireType]
  | readonly ["tuple", readonly WireType[]]
  | readonly ["object", { readonly [name: string]: WireType }];

export function wireType(type: AnyType): WireType {
  if ("element" in type) return [type.kind, wireType(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(wireType)];
  if (type.kind !== "object") return type.kind;
  return ["object", Object.fromEntries([...type.fields].map(([name, field]) => [name, wireType(field)]))];
}

export function typeFromWire(wire: WireType): AnyType {
  if (typeof wire === "string") return { kind: wire };
  if (wire[0] === "tuple") return { kind: "tuple", elements: wire[1].map(typeFromWire) };
  if (wire[0] !== "object") return { kind: wire[0], element: typeFromWire(wire[1]) };
  return { kind: "object", fields: new Map(Object.entries(wire[1]).map(([name, of]) => [name, typeFromWire(of)])) };
}
