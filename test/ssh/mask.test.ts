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

test("it masks what a plain search for each secret finds, and holds back only what may become one", () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom("a", "b"), minLength: 1, maxLength, size: "max" });
  fc.assert(
    fc.property(fc.array(text(7), { minLength: 1, maxLength: 6 }), text(40), (values, output) => {
      const secrets = values.map((text, index) => ({ text, label: `<${index}>` }));
      const longestFirst = secrets.toSorted((a, b) => b.text.length - a.text.length);
      let [expected, covered, early] = ["", 0, undefined];
      for (let at = 0; at < output.length; at++) {
        const rest = output.slice(at);
        if (values.some((value) => value !== rest && value.startsWith(rest))) early ??= expected;
        const secret = longestFirst.find(({ text }) => rest.startsWith(text) && at + text.length > covered);
        if (secret) [expected, covered] = [expected + secret.label, at + secret.text.length];
        else if (at >= covered) expected += output[at];
      }
      let masked = "";
      const stream = masker(secrets, (chunk) => (masked += chunk));
      for (const character of output) stream.push(Buffer.from(character));
      expect(masked).toBe(early ?? expected);
      stream.flush();
      expect([masked, mask(output, secrets)]).toEqual([expected, expected]);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});
