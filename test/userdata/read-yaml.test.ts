import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { entriesOf } from "../../src/userdata/yaml/node";
import { readYaml } from "../../src/userdata/yaml/read-yaml";
import { refusal } from "./rendering";

function plain(node) {
  if (node.kind === "scalar") return node.text;
  if (node.kind === "list") return node.items.map(plain);
  return Object.fromEntries([...entriesOf(node)].map(([key, { value }]) => [key, plain(value)]));
}
const read = (text, dialect = "go") =>
  plain(readYaml(text, { source: "test", dialect, rootKeys: new Set("abc") }).root);

test.each([
  ['a:\n  - "key\n"\nb: 1', { a: ["key "], b: "1" }],
  ["a:\n  b: [\n1,\n2,\n]", { a: { b: ["1", "2"] } }],
  ["a: |\n  last", { a: "last" }],
  ["a: |\n  x\n    \n\nb: |+\n  y\n\nc: |-\n  z\n", { a: "x\n  \n", b: "y\n\n", c: "z" }],
  ["a: >\n  x\n  y\n\n    z\n  w\n", { a: "x y\n\n  z\nw\n" }],
  ["a:\n- |2\n    x\n  y\n", { a: ["  x\ny\n"] }],
  ["a: x\n  y\n\n  z # comment", { a: "x y\nz" }],
  ["a: 'it''s'\nb: \"\\x41\\u00e5\\\n  \\n\"", { a: "it's", b: "Aå\n" }],
  ['{"a":1, b: [c: d], e}', { a: "1", b: [{ c: "d" }], e: "" }],
  ["? a\n: - - b\n", { a: [["b"]] }],
  ["a: &x {k: 1, l: 2}\nb: {k: 3, <<: [*x, {l: 4, m: 5}]}", { a: { k: "1", l: "2" }, b: { k: "3", l: "2", m: "5" } }],
  ["%YAML 1.1\n---\na: !foo b\n---\n[", { a: "b" }],
  ["\ufeffa:\t1  \r\nb: |  \r\n  x\r\n  \ty\x85", { a: "1", b: "x\n\ty\n" }],
])("reads %j", (text, value) => expect(read(text)).toEqual(value));

test.each([
  ["a:\n\tb: 1", /^2 .*tab/],
  ["a: |\n\tb", /^2 .*tab/],
  ["a:\xa01\nb: 2", /no-break space .* on line 1/],
  ["a: b: c", /^1 .*colon and a space/],
  ["a: 1\nb\n", /^2 .*no `key: value`/],
  ["a: 1\n: 2", /^2 .*reserves/],
  ["a:\n    b: 1\n  c: 2", /^3 .*indentation/],
  ["a: 1\n- b", /^2 .*list item/],
  ['a: 1\nb: "x\nc: 2', /^2 .*never closes/],
  ['a: "x" y', /^1 .*follows a closing quote/],
  ["a: [1, 2\nb: 3", /bracket opened on line 1/],
  ['a: "\\/"', /^1 .*unknown escape/],
  ["a: 1\nb: \x07", /^2 .*control character/],
  ["a: *b", /^1 .*no earlier/],
  ["a: &b [*b]", /^1 .*no earlier/],
])("refuses %j", (text, message) => expect(refusal(() => read(text))).toMatch(message));

test("cloud-init's reader takes no tab between tokens, and takes an escaped slash", () => {
  expect(refusal(() => read("a:\t1", "python"))).toMatch(/tab/);
  expect(read('a: "\\/\t"\nb: |\n  \tx', "python")).toEqual({ a: "/\t", b: "\tx" });
});

test("nesting and aliases are limited", () => {
  const nest = (depth, inner = "x") => `${"[".repeat(depth)}${inner}${"]".repeat(depth)}`;
  expect(refusal(() => read(nest(100)))).toBe("accepted");
  expect(refusal(() => read(nest(101)))).toMatch(/limit of 100 levels/);
  expect(refusal(() => read("- ".repeat(100_000)))).toMatch(/limit of 100 levels/);
  expect(refusal(() => read(`a: &a ${nest(60)}\nb: ${nest(60, "*a")}`))).toMatch(/limit of 100 levels/);
  const doubling = Array.from({ length: 40 }, (_, n) => `- &a${n + 1} [*a${n}, *a${n}]\n`).join("");
  expect(refusal(() => read(`- &a0 x\n${doubling}`))).toMatch(/aliases expand past the limit of 2 MiB/);
});

test("reads what another YAML library writes", () => {
  const word = fc.constantFrom("a", "word ", "\nx", "\n\ny", ": ", " #", "'", '"', "-", "å", "[", ",");
  const text = fc.string({ unit: word, maxLength: 12 }).map((rest) => `t${rest}`);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.array(tie("value")),
      fc.dictionary(text, tie("value"), { noNullPrototype: true }),
    ),
  }));
  fc.assert(
    fc.property(value, fc.constantFrom("any", "flow"), fc.boolean(), (a, collectionStyle, indentSeq) => {
      expect(read(stringify({ a }, { collectionStyle, indentSeq, lineWidth: 40 }))).toEqual({ a });
    }),
    { seed: 5, numRuns: 300 },
  );
});
