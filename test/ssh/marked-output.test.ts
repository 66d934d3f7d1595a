import fc from "fast-check";
import { expect, test } from "vitest";
import { readMarked } from "../../src/ssh/commands/marked-output";
import { tail } from "../../src/ssh/tail";

const MARK = "\x01abc";
const text = fc.string({ unit: fc.constantFrom("\x01", "a", "b", "\n", "x") });

test("the parts come apart wherever the chunks end", () => {
  fc.assert(
    fc.property(text, text, text, fc.integer({ min: 1, max: 9 }), (noise, data, trailer, size) => {
      const got = { noise: "", data: "", trailer: "" };
      const read = readMarked(MARK, {
        noise: (chunk) => (got.noise += chunk),
        begin() {},
        data: (chunk) => (got.data += chunk),
        end: (text) => (got.trailer = text),
      });
      const stream = Buffer.from([noise, data, trailer, "late"].join(MARK));
      for (let at = 0; at < stream.length; at += size) read(stream.subarray(at, at + size));
      expect(got).toEqual({ noise, data, trailer });
    }),
    { seed: 4 },
  );
});

test("a tail starts at a whole character", () => {
  const end = tail(5);
  for (const chunk of ["0123456789", "åå", "åå"]) end.push(Buffer.from(chunk));
  expect([end.text(), end.cut()]).toEqual(["åå", true]);
});
