import { expect, test } from "vitest";
import { bool, listOf, mapOf, number, optional, partialBody, string } from "../../src/engine";

test.each([
  ["a string", string, ""],
  ["a bool", bool, false],
  ["a list", listOf(string), []],
  ["a map", mapOf(string), {}],
  ["a number", number, null],
])("an update clears %s that was removed", (_, type, sent) => {
  expect(partialBody({ value: optional(type, "") }, { value: null }, ["value"])).toEqual({ value: sent });
});
