import { expect, test } from "vitest";
import { withApi } from "../../src/engine/provider/boundary";

test("a warning has no credential in it, and no secret argument", async () => {
  const [key, password] = ["fmk_the_api_key", "the user's password"];
  const warnings = [];
  const context = {
    provider: { platform: { api: async () => ({ connection: { secrets: () => [key] } }) } },
    warn: (summary, detail) => warnings.push(summary, detail),
  };
  const about = { type: { attributes: { password: { sensitive: true } } }, known: { password } };
  await withApi(context, about, async ({ warn }) => warn(`Bad ${key}`, `Not ${password}.`));
  expect(warnings).toEqual(["Bad [redacted]", "Not [redacted]."]);
});
