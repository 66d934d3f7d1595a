import { pack } from "./msgpack";
import type { AnyType } from "./types";
import { DYNAMIC_TYPE, formatPath, isDynamic, isList, isMap, isObject, type Path, UNKNOWN, type Value } from "./value";
import { wireType } from "./wire-type";

export const encode = (type: AnyType, value: Value): { msgpack: Uint8Array } => ({
  msgpack: pack(toWire(type, value)),
});

/**
 * Throws unless the value has exactly the shape of its type, since Terraform discards an answer that does not.
 * Only this function may produce `undefined`, which msgpackr packs as an unknown.
 */
export function toWire(type: AnyType, value: Value | undefined, path: Path = []): unknown {
  if (value === UNKNOWN) return undefined;
  if (value === null) return null;
  if (value === undefined) throw new Error(`${formatPath(path)} is missing`);
  switch (type.kind) {
    case "string":
      if (typeof value === "string") return value.toWellFormed();
      break;
    case "bool":
      if (typeof value === "boolean") return value;
      break;
    case "number":
      if (typeof value === "number" && Number.isFinite(value)) return wireNumber(value);
      break;
    case "list":
    case "set":
      if (isList(value)) return value.map((child, index) => toWire(type.element, child, [...path, index]));
      break;
    case "tuple":
      if (isList(value)) return type.elements.map((of, index) => toWire(of, value[index], [...path, index]));
      break;
    case "map":
      if (!isMap(value)) break;
      return new Map([...value].map(([key, of]) => [key.toWellFormed(), toWire(type.element, of, [...path, { key }])]));
    case "object":
      if (!isObject(value)) break;
      return new Map([...type.fields].map(([name, of]) => [name, toWire(of, value[name], [...path, name])]));
    case "dynamic":
      if (!isDynamic(value)) break;
      return [
        Buffer.from(JSON.stringify(wireType(value[DYNAMIC_TYPE]))),
        toWire(value[DYNAMIC_TYPE], value.value, path),
      ];
  }
  throw new Error(`${formatPath(path) || "the value"} is not a ${type.kind}`);
}

/** Whole numbers go as Terraform itself sends them: as integers while 64 bits last, then as decimal text. */
function wireNumber(value: number): number | bigint | string {
  if (!Number.isInteger(value) || Math.abs(value) < 2 ** 31) return value;
  return Math.abs(value) < 2 ** 63 ? BigInt(value) : String(value);
}
