import { expect, test } from "vitest";
import { checkTags, strictTags } from "../../src/engine/tags/families";

const problemWith = (key, value = "") => checkTags(strictTags, new Map([[key, value]]));

test.each(["miljö", "٣", "a".repeat(65), "_a", "a-"])("the key %s is refused", (key) =>
  expect(problemWith(key)).toContain("ASCII letters"),
);

test.each(["\u061c", "\u200e", "\u200f", "\u202a", "\u2069", "\n"])("a value with %j is refused", (char) =>
  expect(problemWith("key", `a${char}b`)).toContain("control character"),
);

test("a key may have 64 characters, and a value any letters", () =>
  expect([problemWith("a".repeat(64)), problemWith("team/a_b.c:d-1", "miljö")]).toEqual([undefined, undefined]));
