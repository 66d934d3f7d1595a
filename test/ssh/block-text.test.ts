import fc from "fast-check";
import { expect, test } from "vitest";
import { bodyOf, readBlock, withBlock, withoutBlock } from "../../src/ssh/files/block-text";

const bytes = (text: string) => Buffer.from(text, "latin1");
const add = (text: string, block = {}) =>
  withBlock(bytes(text), { name: "a", content: "x\ny", comment: "#", ...block }).toString("latin1");
const remove = (text: string) => withoutBlock(bytes(text), "a")?.toString("latin1");
const marker = (word: string, name = "a") => `# ${word} frostmoln block "${name}"\n`;
const [BEGIN, END] = [marker("BEGIN"), marker("END")];

test("a block goes to the end with the file's line ends, and then stays where it is", () => {
  expect(add("one\n")).toBe(`one\n${BEGIN}x\ny\n${END}`);
  expect(add("one\r\n")).toBe(`one\n${BEGIN}x\ny\n${END}`.replaceAll("\n", "\r\n"));
  expect(add("one\n", { content: "\uFEFFx\r\ny\r\n" })).toBe(add("one\n"));
  expect(add(`one\n${BEGIN}old\n${END}two`)).toBe(`one\n${BEGIN}x\ny\n${END}two`);
  expect(add(add(""), { content: "", comment: "<!--", commentEnd: "-->" })).toBe(
    '<!-- BEGIN frostmoln block "a" -->\n<!-- END frostmoln block "a" -->\n',
  );
});

test.each([
  ["a byte-order mark", `\xEF\xBB\xBF${BEGIN}x\n${END}`],
  ["CRLF", `${BEGIN}x\n${END}`.replaceAll("\n", "\r\n")],
  ["indented markers", `\t${BEGIN}x\n  ${END}`],
  ["spaces after the markers", `${BEGIN.trim()}  \nx\n${END.trim()}\t\n`],
  ["markers in another letter case", `${BEGIN.toLowerCase()}x\n# End Frostmoln Block "a"\n`],
  ["no final newline", `${BEGIN}x\n${END.trim()}`],
  ["a line that quotes a marker", `echo '${END.trim()}'\n${BEGIN}x\n${END}`],
  ["blocks with similar names, one of them damaged", `${marker("BEGIN", "A")}${BEGIN}x\n${END}${marker("END", "a b")}`],
])("a block is found in a file with %s", (_, text) => {
  expect(readBlock(bytes(text), "a")).toBe("x\n");
});

test.each([
  [`${BEGIN}x\ntheirs\n`, "there is only BEGIN in line 1"],
  [`theirs\nx\n${END}`, "there is only END in line 3"],
  [`${END}theirs\n${BEGIN}`, "there is END in line 1, BEGIN in line 3"],
  [`${BEGIN}theirs\n${BEGIN}x\n${END}`, "BEGIN in line 1, BEGIN in line 3, END in line 5"],
  [`${BEGIN}${END}${BEGIN}${END}`, "BEGIN in line 3, END in line 4"],
  [`${BEGIN}x\n${END.trim()}theirs\n`, "there is only BEGIN"],
  [`${BEGIN}${marker("BEGIN", "b")}${END}${marker("END", "b")}`, "another block is between them, in line 2"],
  ["\xFF\xFEa\0\n\0", "UTF-16"],
  ["one\rtwo\r", "carriage return alone"],
])("%j is neither written nor cut", (text, message) => {
  expect(() => add(text)).toThrow(message);
  expect(() => remove(text)).toThrow(message);
});

test("the newline that a block needed stays once others' lines need it too", () => {
  expect(remove(`${add("one")}two\n`)).toBe("one\ntwo\n");
  expect(remove(add("one").replace("one\n", "one\ntwo\n"))).toBe("one\ntwo\n");
});

test("blocks that are written, rewritten and removed in any order give the file back byte for byte", () => {
  const pieces = fc.constantFrom("a", " ", "#", "\n", "\r\n", "\n\n", "\r", "\xE5", "\xEF\xBB\xBF", "$&");
  const text = fc.array(pieces, { maxLength: 8 }).map((some) => some.join(""));
  const file = fc.option(text.filter((one) => one.includes("\n") || !/\r./s.test(one)).map(bytes), { nil: undefined });
  const names = ["a", "b c", "å$&"];
  const writes = fc.array(
    fc.record({ name: fc.constantFrom(...names), content: text, comment: fc.constantFrom("#", '"', "REM") }),
  );
  const order = fc.shuffledSubarray(names, { minLength: names.length });
  const property = fc.property(file, writes, order, (original, blocks, removals) => {
    const written = blocks.reduce(withBlock, original);
    for (const [name, content] of new Map(blocks.map((block) => [block.name, block.content]))) {
      expect(readBlock(written, name)).toBe(bodyOf(content));
    }
    expect(removals.reduce(withoutBlock, written)).toEqual(original);
  });
  fc.assert(property, { seed: 1, numRuns: 1_000 });
});
