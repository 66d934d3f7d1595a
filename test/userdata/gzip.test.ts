import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { gzip } from "../../src/userdata/gzip";

const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const sample = (length) =>
  Buffer.from(
    Array.from({ length: 8000 }, (_, n) => `server web-${n % 7} ${sha256(`${n}`).slice(0, n % 9)} check\n`).join(""),
  ).subarray(0, length);

// If this fails, an upgrade would replace users' machines. Restore the bytes; do not update the digests.
test.each([
  [249, "a36310b6675ba2efd55f1150359f3eda4628ca5ac28c3de7644da1cd9af561c5"],
  [250, "7696c5354cb249a6680f896f29ab66a5144bc71609f89e05e07f885d337d267d"],
  [1000, "e99f66e42456996f4e9bd66ce1b688510618515f9e3f66f4c5e2b07a9ce35eb2"],
  [8192, "24f1dade0786a5123639feeeb41396795c30d9bc592624b9e0a0b3324c668310"],
  [8193, "4fafc04213199af33413258b390c9f993729008cef498d434abbe4739523877c"],
  [150000, "076deec96b217e03f9dbc2adc921f5492757b29e5fe02de4da82da30aa9c0255"],
])("the gzip of %i bytes never changes", (length, digest) => {
  expect(sha256(gzip(sample(length)))).toBe(digest);
});

test("the bytes unpack, and do not depend on what was compressed before", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "ab ", "\0"), maxLength: 400, size: "max" });
  fc.assert(
    fc.property(text, text, (subject, other) => {
      const first = gzip(Buffer.from(subject));
      gzip(Buffer.from(subject + other));
      expect(gzip(Buffer.from(subject)).equals(first)).toBe(true);
      expect(gunzipSync(first).toString()).toBe(subject);
    }),
    { seed: 5, numRuns: 500 },
  );
});
