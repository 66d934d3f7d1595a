import { lstatSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCliLogin, writeTokens } from "../../src/api/cli-config";
import { scratchDirectory } from "../support/terraform";

const CONFIG = `api_endpoint: https://top.example/api
current_context: work
credentials:
  api_key: fmk_top
contexts:
  work:
    api_endpoint: https://work.example/api
    credentials:
      access_token: access
      refresh_token: refresh
      expires_at: 1700000000
  2024:
    credentials:
      refresh_token: alone
`;

function fileWith(content) {
  const file = join(scratchDirectory(), "config.yaml");
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}

test.each([
  ["clean", CONFIG],
  ["CRLF", CONFIG.replaceAll("\n", "\r\n")],
  ["a BOM", `\ufeff${CONFIG}`],
  ["blank lines and trailing spaces", `\n\n${CONFIG.replaceAll("\n", "  \n\n")}`],
  ["no final newline", CONFIG.trimEnd()],
])("the current context is read from a file with: %s", async (_, content) => {
  expect(await readCliLogin(fileWith(content), null)).toMatchObject({
    context: "work",
    endpoint: "https://work.example/api",
    apiKey: undefined,
    tokens: { access: "access", refresh: "refresh", expiresAt: 1700000000 },
  });
});

test("a context with no usable credential or endpoint takes the top level's, and so does a stale current_context", async () => {
  const top = { endpoint: "https://top.example/api", apiKey: "fmk_top" };
  expect(await readCliLogin(fileWith(CONFIG), "2024")).toMatchObject(top);
  expect(await readCliLogin(fileWith(CONFIG.replace("context: work", "context: gone")), null)).toMatchObject(top);
  await expect(readCliLogin(fileWith(CONFIG), "gone")).rejects.toThrow("It has: 2024, work.");
  expect(await readCliLogin(join(scratchDirectory(), "none"), "gone")).toBeNull();
});

test.each([
  ["credentials:\n  api_key: hunter2\n  api_key: hunter2\n", "line 3 is not valid YAML (duplicate key)"],
  ["credentials:\n\tapi_key: hunter2\n", "line 2 is not valid YAML (tab as indent)"],
  ["credentials: hunter2\n", "credentials has the wrong type"],
  ["credentials:\n  api_key: *hunter2\n", "an alias"],
  [Buffer.from("\ufeffcredentials:\n  api_key: hunter2\n", "utf16le"), "Save it as UTF-8"],
])("a malformed file is named with its cause, and is not quoted", async (content, cause) => {
  const { message } = await readCliLogin(fileWith(content), null).catch((error) => error);
  expect(message).toContain(cause);
  expect(message).not.toContain("hunter2");
});

test("a rewrite leaves no copy of the spent token, also behind an alias or a link", async () => {
  const real = fileWith(
    "contexts:\n  a:\n    credentials: &shared\n      access_token: old\n      refresh_token: spent\n  b:\n    credentials: *shared\n  c:\n    credentials: { access_token: old, refresh_token: spent }\n",
  );
  const link = `${real}.link`;
  symlinkSync(real, link);
  const tokens = { access: "new", refresh: "0123", expiresAt: 5 };
  await writeTokens(await readCliLogin(link, "b"), "spent", tokens);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(readFileSync(real, "utf8")).not.toContain("spent");
  for (const context of ["a", "b", "c"]) expect((await readCliLogin(link, context)).tokens).toEqual(tokens);
});
