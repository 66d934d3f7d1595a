import { existsSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { startSshd } from "../../support/sshd";
import { machine } from "../../support/sshd-in-process";
import { fleetCases } from "./fleet-cases";

fleetCases(startSshd);

test("other serial names run side by side, and Ctrl-C starts none of those that wait", async () => {
  const { tf, configure, at } = await machine();
  const hang = (serial) => ({ inline: [`echo x >> ${serial}`, "sleep 60"], serial });
  const applying = configure({
    "frostmoln_remote_exec.a": hang("web"),
    "frostmoln_remote_exec.b": hang("web"),
    "frostmoln_remote_exec.c": hang("db"),
  }).run("apply");
  await vi.waitFor(() => expect([existsSync(at("web")), existsSync(at("db"))]).toEqual([true, true]), 20_000);
  tf.interrupt();
  expect((await applying).ok).toBe(false);
  expect([readFileSync(at("web"), "utf8"), tf.instances()]).toEqual(["x\n", {}]);
});
