import fc from "fast-check";
import { expect, test } from "vitest";
import { mask, masker, maybeSecret, surelySecret } from "../../src/ssh/commands/mask";

test("short values are masked only where they are known to be secret, and overlapping ones leave no rest", () => {
  const secrets = [
    ...maybeSecret("true\r\n  first-line \r\n", "$A"),
    ...surelySecret("pin\n", "$B"),
    ...maybeSecret("line-two", "$C"),
  ];
  expect(mask("true pin first-line first-line-two first-", secrets)).toBe("true $B $A $A$C first-");
});

test("the result holds no secret, and does not depend on where the stream is cut", () => {
  const text = (minLength: number) =>
    fc.string({ unit: fc.constantFrom("a", "b", "å"), minLength, maxLength: 4 * minLength + 8 });
  fc.assert(
    fc.property(
      fc.array(text(2), { maxLength: 3 }),
      text(8),
      fc.integer({ min: 1, max: 5 }),
      (values, output, size) => {
        const secrets = values.flatMap((value) => surelySecret(value, "#"));
        const chunks: Buffer[] = [];
        const stream = masker(secrets, (chunk) => chunks.push(chunk));
        const bytes = Buffer.from(values.join(output));
        for (let at = 0; at < bytes.length; at += size) stream.push(bytes.subarray(at, at + size));
        stream.flush();
        const masked = String(Buffer.concat(chunks));
        expect(masked).toBe(mask(String(bytes), secrets));
        for (const value of values) expect(masked).not.toContain(value);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
