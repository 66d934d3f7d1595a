import { absentValue } from "./attributes";
import { Failure } from "./diagnostics";
import { unpack } from "./msgpack";
import type { AnyType } from "./types";
import { DYNAMIC_TYPE, formatPath, type Path, UNKNOWN, type Value } from "./value";
import { typeFromWire } from "./wire-type";

/** Terraform sends a value in one of two encodings. Neither carries types, so both are read by walking the schema. */
export interface Encoded {
  readonly msgpack?: Uint8Array | null;
  readonly json?: Uint8Array | null;
}

export function decode(type: AnyType, encoded: Encoded | null | undefined): Value {
  if (encoded?.msgpack?.length) return fromWire(type, unpack(encoded.msgpack));
  return encoded?.json?.length ? fromWire(type, parseJson(encoded.json)) : null;
}

export const parseJson = (bytes: Uint8Array) => JSON.parse(Buffer.from(bytes).toString());

/** Keys that the type lacks are dropped and missing ones are filled, which is all that most state upgrades need. */
export function fromWire(type: AnyType, wire: unknown, path: Path = []): Value {
  if (wire === undefined) return UNKNOWN;
  if (wire === null) return null;
  switch (type.kind) {
    case "string":
      if (typeof wire === "string") return wire;
      break;
    case "bool":
      if (typeof wire === "boolean") return wire;
      break;
    case "number":
      if (typeof wire === "number") return wire;
      if (typeof wire === "bigint" || typeof wire === "string") return exactNumber(wire, path);
      break;
    case "list":
    case "set":
      if (Array.isArray(wire)) return wire.map((child, index) => fromWire(type.element, child, [...path, index]));
      break;
    case "tuple":
      if (Array.isArray(wire)) return type.elements.map((of, index) => fromWire(of, wire[index], [...path, index]));
      break;
    case "map": {
      const entries = entriesOf(wire);
      if (!entries) break;
      return new Map([...entries].map(([key, child]) => [key, fromWire(type.element, child, [...path, { key }])]));
    }
    case "object": {
      const entries = entriesOf(wire);
      if (!entries) break;
      const field = (name: string, of: AnyType): Value => {
        const attribute = type.attributes?.[name];
        if (entries.has(name)) return fromWire(of, entries.get(name), [...path, name]);
        return attribute ? absentValue(attribute) : null;
      };
      return Object.fromEntries([...type.fields].map(([name, of]) => [name, field(name, of)]));
    }
    case "dynamic": {
      const [wireType, inner] = Array.isArray(wire)
        ? [parseJson(wire[0]), wire[1]]
        : [entriesOf(wire)?.get("type"), entriesOf(wire)?.get("value")];
      const actual = typeFromWire(wireType);
      return { [DYNAMIC_TYPE]: actual, value: fromWire(actual, inner, path) };
    }
  }
  throw new Failure("Value of the wrong type", `${formatPath(path) || "The value"} should be a ${type.kind}.`);
}

function entriesOf(wire: unknown): ReadonlyMap<string, unknown> | undefined {
  if (wire instanceof Map) return wire;
  return typeof wire === "object" && wire && !Array.isArray(wire) ? new Map(Object.entries(wire)) : undefined;
}

/** Terraform's numbers have any precision. Rounding one would make the plan differ from the configuration. */
function exactNumber(wire: bigint | string, path: Path): number {
  const rounded = Number(wire);
  const exact =
    typeof wire === "bigint"
      ? BigInt(rounded) === wire
      : Number.isFinite(rounded) && significantDigits(wire) === significantDigits(String(rounded));
  if (exact) return rounded;
  throw new Failure(
    "Number is too precise",
    `${formatPath(path) || "The value"} has more digits than a 64-bit float holds. Round it to 15 digits, or write it as a string.`,
    path,
  );
}

const significantDigits = (decimal: string): string =>
  /[1-9](\d*[1-9])?/.exec(decimal.replace(/e.*/i, "").replace(".", ""))?.[0] ?? "";
