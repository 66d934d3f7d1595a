import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { capture } from "../../src/ssh/commands/execute";
import { findDrift } from "../../src/ssh/files/drift";
import { remove } from "../../src/ssh/files/remove";
import { startSshd } from "../support/sshd";
import { copy, folder, listing, output, reach, targetOf } from "../support/sshd-host";
import { server } from "../support/sshd-session";
import { shellCases } from "./shell-cases";

describe("OpenSSH", () => shellCases(startSshd));

const sessionsOf = (sshd) => sshd.log().match(/Starting session/g).length;

test("small files are written, checked and removed without a session for each step", async () => {
  const sshd = await server();
  const host = await reach(targetOf(sshd));
  const source = join(folder(sshd.directory, { f: "text" }), "f");
  for (const name of ["a", "b", "c"]) {
    const entries = await copy(host, source, name);
    expect([listing(sshd.home), await findDrift(host, entries, { sudo: false })]).toEqual([{ [name]: "644 text" }, []]);
    await remove(host, entries, { sudo: false });
  }
  // It is one, unless this process stood still for so long that the shell was closed.
  expect(sessionsOf(sshd)).toBeLessThan(4);
});

test.each([[[]], [["MaxSessions 1"]]])("open shells make room for commands (%j)", async (config) => {
  const sshd = await server({ config });
  const host = await reach(targetOf(sshd));
  const numbers = Array.from({ length: 24 }, (_, n) => `${n}\n`);
  const echo = (n, index) => (index % 4 ? capture(host, [`echo ${n}`], false, "reads") : output(host, [`echo ${n}`]));
  expect(await Promise.all(numbers.map(echo))).toEqual(numbers);
  expect(await output(host, ["echo last"])).toBe("last\n");
});

test("a shell that was ended while it had no work is replaced, also for a write", async () => {
  const host = await reach(targetOf(await server()));
  const pid = await capture(host, ["echo $$"], false, "writes");
  process.kill(Number(pid), "SIGKILL");
  expect(await capture(host, ["echo $$"], false, "writes")).not.toBe(pid);
});

test("where printf is not built in, no shell stays open, so no file's bytes become a program's arguments", async () => {
  const sshd = await server();
  const pretend = "command() { echo /usr/bin/printf; }";
  const command = `${pretend}; IFS= read -r line && eval "$line"`;
  writeFileSync(join(sshd.home, ".rc"), `exec sh -c '${command}'`);
  const host = await reach(targetOf(sshd));
  for (let n = 0; n < 2; n++) await capture(host, [":"], false, "reads");
  expect(sessionsOf(sshd)).toBe(2);
});

test("nothing is sent to an open shell after Ctrl-C", async () => {
  const sshd = await server();
  const abort = new AbortController();
  const host = await reach(targetOf(sshd), { signal: abort.signal });
  await capture(host, [":"], false, "reads");
  abort.abort(new Error("enough"));
  await expect(capture(host, [": > late"], false, "writes")).rejects.toThrow("enough");
  expect(await output(await reach(targetOf(sshd)), ["ls"])).toBe("");
});
