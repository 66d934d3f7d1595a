import { expect, onTestFinished, test } from "vitest";
import { execute } from "../../src/ssh/commands/execute";
import { reach, targetOf } from "../support/sshd-host";
import { server } from "../support/sshd-session";

test("a program that began counts as run, even if its first output and its shell's end are read together", async () => {
  const host = await reach(targetOf(await server()));
  // While the process is blocked, packets pile up.
  const blocking = setInterval(() => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60), 1);
  onTestFinished(() => clearInterval(blocking));
  const killed = { lines: ["sh -c 'kill -9 $PPID'", ":"], sudo: false, shared: "writes" };
  for (let tries = 0; tries < 4; tries++) await expect(execute(host, killed)).rejects.toThrow(/The shell on .* ended/);
});
