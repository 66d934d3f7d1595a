import { existsSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { withCliLock } from "../../src/api/cli-lock";
import { scratchDirectory } from "../support/terraform";

test("a stale lock is broken, and holders then take turns", async () => {
  const file = join(scratchDirectory(), "config.yaml");
  writeFileSync(`${file}.lock`, "");
  utimesSync(`${file}.lock`, 0, 0);
  const events = [];
  const hold = async () => {
    events.push("in");
    await sleep(20);
    events.push("out");
  };
  await Promise.all([1, 2, 3].map(() => withCliLock(file, hold)));
  expect(events).toEqual(["in", "out", "in", "out", "in", "out"]);
  expect(existsSync(`${file}.lock`)).toBe(false);
});
