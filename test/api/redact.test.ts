import { expect, test } from "vitest";
import { redact } from "../../src/api/redact";

const SECRET = 'a"b\\c"d\\e"f\\g"h\\i';

test.each([
  ["as it is", SECRET],
  ["in part", SECRET.slice(2, 15)],
  ["escaped for JSON", JSON.stringify(SECRET).slice(1, -1)],
  ["in base64", Buffer.from(SECRET).toString("base64")],
])("a secret that a server quotes %s is hidden", (_, quoted) => {
  expect(redact(`bad value: ${quoted}.`, [SECRET])).toBe("bad value: [redacted].");
});
