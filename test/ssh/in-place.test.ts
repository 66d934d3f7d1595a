import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { REWRITE_FUNCTIONS } from "../../src/ssh/files/in-place";

test("a write in place that fails puts the old bytes back, even if nobody is left to hear of it", async () => {
  const directory = mkdtempSync(join(tmpdir(), "in-place-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  mkdirSync(join(directory, "stage"));
  writeFileSync(join(directory, "stage/file"), "new ".repeat(20_000));
  writeFileSync(join(directory, "file"), "old");

  // The size limit stands in for a full disk, and the closed stderr for a broken link.
  const program = `trap 'exit 141' PIPE; ulimit -f 16; ${REWRITE_FUNCTIONS}\nread -r go; rewrite stage/file file`;
  const shell = spawn("sh", ["-c", program], { cwd: directory, stdio: ["pipe", "ignore", "pipe"] });
  await once(shell.stderr.destroy(), "close");
  shell.stdin.end("\n");
  const [status] = await once(shell, "exit");
  expect([readFileSync(join(directory, "file"), "utf8").slice(0, 20), status]).toEqual(["old", 1]);
});
