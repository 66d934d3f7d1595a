// The expected verdicts come from the table in docs/architecture.md, so that the page and the code cannot drift apart.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../scripts/paths";
import { ownership } from "../../src/engine/tracking/ownership";

const YES_OR_NO = { yes: [true], no: [false] };
const MAYBE = { ...YES_OR_NO, unknown: [undefined] };
/** For each column: its field of the evidence, and the values that each word stands for. */
const COLUMNS = {
  Named: ["isNamed", YES_OR_NO],
  "Was there": ["wasThere", MAYBE],
  New: ["isNew", MAYBE],
  Agrees: ["agrees", MAYBE],
  Contested: ["isContested", { yes: [true], no: [false, undefined] }],
};

function readTable() {
  const page = readFileSync(join(ROOT, "docs/architecture.md"), "utf8");
  const section = page.split("## Whose object is it?")[1].split("\n## ")[0];
  const [header, , ...rows] = section.match(/^\|.*/gm).map((line) => line.split("|").map((cell) => cell.trim()));
  return rows.map((cells) => Object.fromEntries(header.map((column, index) => [column, cells[index]])));
}

const rows = readTable();
const combinations = Object.values(COLUMNS).reduce(
  (some, [field, words]) =>
    Object.values(words)
      .flat()
      .flatMap((value) => some.map((evidence) => ({ ...evidence, [field]: value }))),
  [{}],
);
const fits = (row, evidence) =>
  Object.entries(COLUMNS).every(
    ([column, [field, words]]) => row[column] === "" || words[row[column]].includes(evidence[field]),
  );
const rowFor = (evidence) => rows.find((row) => fits(row, evidence));

test("every combination of evidence gets the verdict of its row", () => {
  expect(combinations).toHaveLength(2 * 3 ** 4);
  for (const evidence of combinations) {
    expect(`\`${ownership(evidence)}\``, JSON.stringify(evidence)).toBe(rowFor(evidence).Verdict);
  }
});

test("every row decides some combination", () => {
  expect(new Set(combinations.map(rowFor))).toEqual(new Set(rows));
});
