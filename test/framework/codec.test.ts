import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { decode } from "../../src/framework/decode";
import { encode } from "../../src/framework/encode";
import { dynamic, mapOf, number, string } from "../../src/framework/types";
import { DYNAMIC_TYPE, UNKNOWN } from "../../src/framework/value";
import { typeFromWire, wireType } from "../../src/framework/wire-type";

const BOM = "\ufeff";
const texts = fc.oneof(
  fc.string({ unit: "binary", maxLength: 90 }),
  fc.string({ unit: "binary", minLength: 70, maxLength: 400 }).map((text) => BOM + text),
  fc.constantFrom("", BOM, "__proto__", "toJSON", "constructor", "hasOwnProperty", "0", "a\0b"),
);
const numbers = fc.oneof(
  fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => !Object.is(value, -0)),
  fc.maxSafeInteger(),
  fc.constantFrom(0.1, 2 ** 31, 2 ** 32, 2 ** 33, -(2 ** 33), 2 ** 53, 2 ** 63, -(2 ** 63), 1e30),
);

const { type: types } = fc.letrec((tie) => ({
  type: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("string", "number", "bool", "dynamic").map((kind) => ({ kind })),
    fc.record({ kind: fc.constantFrom("list", "set", "map"), element: tie("type") }, { noNullPrototype: true }),
    fc.array(tie("type"), { maxLength: 3 }).map((elements) => ({ kind: "tuple", elements })),
    fc
      .array(fc.tuple(texts, tie("type")), { maxLength: 4 })
      .map((fields) => ({ kind: "object", fields: new Map(fields) })),
  ),
}));

const valuesOf = (type) => fc.oneof({ weight: 6, arbitrary: concreteValuesOf(type) }, fc.constantFrom(null, UNKNOWN));

function concreteValuesOf(type) {
  if (type.kind === "tuple") return fc.tuple(...type.elements.map(valuesOf));
  if (type.kind === "object") {
    return fc
      .tuple(...[...type.fields].map(([name, of]) => valuesOf(of).map((value) => [name, value])))
      .map(Object.fromEntries);
  }
  if (type.kind === "map")
    return fc.array(fc.tuple(texts, valuesOf(type.element)), { maxLength: 3 }).map((all) => new Map(all));
  if (type.element) return fc.array(valuesOf(type.element), { maxLength: 3 });
  if (type.kind !== "dynamic") return { string: texts, number: numbers, bool: fc.boolean() }[type.kind];
  return types
    .filter(({ kind }) => kind !== "dynamic")
    .chain((actual) => valuesOf(actual).map((value) => ({ [DYNAMIC_TYPE]: actual, value })));
}

/** Vitest's own comparison trips over keys such as `constructor`. */
function canonical(value) {
  if (typeof value !== "object" || value === null) return [typeof value, String(value)];
  if (Array.isArray(value)) return ["array", value.map(canonical)];
  if (DYNAMIC_TYPE in value) return ["dynamic", canonical(wireType(value[DYNAMIC_TYPE])), canonical(value.value)];
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return [value instanceof Map, entries.map(([key, child]) => [key, canonical(child)])];
}

test("any value of any type comes back as it went", () => {
  const cases = types.chain((type) => fc.tuple(fc.constant(type), valuesOf(type)));
  const property = fc.property(cases, ([type, value]) => {
    expect(canonical(decode(type, encode(type, value)))).toEqual(canonical(value));
  });
  fc.assert(property, { seed: 6, numRuns: 1500 });
});

test("any type survives its JSON form", () => {
  const property = fc.property(types, (type) => {
    const json = JSON.stringify(wireType(type));
    expect(JSON.stringify(wireType(typeFromWire(JSON.parse(json))))).toBe(json);
  });
  fc.assert(property, { seed: 6, numRuns: 300 });
});

describe("the bytes that Terraform sends and expects", () => {
  const read = (type, hex) => decode(type, { msgpack: Buffer.from(hex, "hex") });
  const written = (type, value) => Buffer.from(encode(type, value).msgpack).toString("hex");
  const shortText = (text) => (0xa0 + text.length).toString(16) + Buffer.from(text).toString("hex");
  const pair = { kind: "object", fields: new Map([["a", string]]) };

  test("an unknown, plain or refined", () => {
    expect([read(string, "d40000"), read(string, "c7030c8101c2")]).toEqual([UNKNOWN, UNKNOWN]);
    expect(written(string, UNKNOWN)).toBe("d40000");
  });

  test("a missing field is an error, never an unknown", () => {
    expect(() => written(pair, {})).toThrow("a is missing");
  });

  test("an object is a plain map, not a record", () => {
    expect(written(pair, { a: "b" })).toBe("81a161a162");
  });

  test("numbers of every form", () => {
    expect(read(number, "cf0000000100000000")).toBe(2 ** 32);
    expect(read(number, shortText("0.1"))).toBe(0.1);
    expect(read(number, shortText(`1${"0".repeat(30)}`))).toBe(1e30);
    expect(written(number, 2 ** 33)).toBe("d30000000200000000");
    expect(() => written(number, Number.NaN)).toThrow("not a number");
  });

  test.each(["cf0020000000000001", shortText("0.12345678901234567890123"), shortText("1e999")])(
    "a number that a double would round is refused: %s",
    (hex) => expect(() => read(number, hex)).toThrow("Number is too precise"),
  );

  test("half a surrogate pair goes out as valid UTF-8", () => {
    expect(written(string, "\ud83d")).toBe("a3efbfbd");
  });

  test("JSON is accepted too", () => {
    const json = (text) => ({ json: Buffer.from(text) });
    expect([...decode(mapOf(number), json('{"__proto__": 1}'))]).toEqual([["__proto__", 1]]);
    expect(decode(dynamic, json('{"type": ["tuple", ["bool"]], "value": [true]}')).value).toEqual([true]);
  });
});

test("every msgpack extension type is an unknown, whatever it carries", () => {
  const list = { kind: "list", element: string };
  for (let type = 0; type <= 0xff; type++) {
    const extensions = [
      [0xc7, 0, type],
      [0xc7, 3, type, 1, 2, 3],
      [0xd6, type, 1, 2, 3, 4],
      [0xc8, 0, 1, type, 9],
    ];
    // msgpackr keeps these two forms of type 114 for itself.
    if (type !== 114) extensions.push([0xd4, type, 0], [0xd5, type, 0, 0]);
    for (const extension of extensions) {
      const msgpack = Uint8Array.from([0x92, ...extension, 0xa1, 0x78]);
      expect(decode(list, { msgpack }), String(extension)).toEqual([UNKNOWN, "x"]);
    }
  }
});
