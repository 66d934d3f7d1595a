// The table in traits.ts decides which tests exist, so it must be true.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CASES } from "./cases";
import { rehearsalOf } from "./rehearsal";
import { begin, forEveryType } from "./subject";
import { STEPS, TRAITS } from "./traits";

test("each case has a row, and each row a case", () => {
  expect(Object.keys(TRAITS).sort()).toEqual(Object.keys(CASES).sort());
});

forEveryType("the type behaves as its row in traits.ts says", async (typeCase) => {
  const seen = await rehearsalOf(typeCase);
  const given = await begin(typeCase);
  expect({
    writes: STEPS.filter((step) => seen[step].writes.length > 0),
    slowWrites: STEPS.filter((step) => seen[step].slowWrites.length > 0),
    makesObject: seen.makesObject,
    edits: ["local", "replacements", "refused"].filter((edit) => Object.keys(given[edit]).length > 0),
  }).toEqual(typeCase.traits);
});

test("no test is skipped", () => {
  const folder = join(import.meta.dirname, "..");
  const sources = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(".ts"));
  const skips = /\.(skip|skipIf|runIf|todo)(\.\w+)?\(/;
  expect(sources.filter((path) => skips.test(readFileSync(join(folder, path), "utf8")))).toEqual([]);
});
