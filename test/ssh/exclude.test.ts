import { execFileSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { exclusionOf } from "../../src/ssh/files/exclude";
import { scanSource } from "../../src/ssh/files/source";
import { folder, never } from "../support/sshd-host";

const names = [".git/HEAD", "a.log", "keep.log", "A.LOG", "...", "build/x", "src/build", "top", "src/top", "#x"];
const root = folder(tmpdir(), Object.fromEntries(names.map((name) => [name, ""])));
execFileSync("mkfifo", [join(root, ".git/monitor")]);
symlinkSync("../build", join(root, "src/link"));
afterAll(() => rmSync(root, { recursive: true }));

const PATTERNS = [".git/", "*.log", "!keep.log", "build/", "!build/x", "/top", "link/", "#x"];
const SENT = ["#x", "...", "A.LOG", "keep.log", "src", "src/build", "src/link", "src/top"];

test.each([
  ["one to an element", PATTERNS],
  ["a file", [PATTERNS.join("\n")]],
  ["a file from Windows", [`\uFEFF${PATTERNS.join("\r\n")}\r\n`]],
  ["blank lines and trailing spaces", [PATTERNS.join("  \n\n"), ""]],
])("patterns mean what they do to Git: %s", async (_, patterns) => {
  const { items } = await scanSource(root, never, await exclusionOf(patterns));
  expect(items.slice(1).map(({ path }) => path)).toEqual(SENT);
});
