import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startSshd } from "../../support/sshd";
import { machine } from "../../support/sshd-in-process";
import { scene } from "../../support/sshd-terraform";
import { fleetCases } from "./fleet-cases";

const PATIENT = { timeout: 60_000 };

fleetCases(startSshd);

test("other serial names run side by side, and Ctrl-C starts none of those that wait", async () => {
  const { tf, configure, at } = await machine();
  const hang = (serial) => ({ inline: [`echo x >> ${serial}`, `: > ${serial}-begun`, "sleep 60"], serial });
  const applying = configure({
    "frostmoln_remote_exec.a": hang("web"),
    "frostmoln_remote_exec.b": hang("web"),
    "frostmoln_remote_exec.c": hang("db"),
  }).run("apply");
  await expect.poll(() => existsSync(at("web-begun")) && existsSync(at("db-begun")), PATIENT).toBe(true);
  tf.interrupt();
  expect((await applying).ok).toBe(false);
  expect([readFileSync(at("web"), "utf8"), tf.instances()]).toEqual(["x\n", {}]);
});

const EXEC = "frostmoln_remote_exec.x";

test("check gets no write-only value and shows none, and a refresh ends one that hangs", async () => {
  const { tf, configure, deploy, at } = await machine();
  const secret = { inline: ['echo "$TOKEN" > token'], environment_wo: { TOKEN: "pin" }, environment_wo_version: 1 };
  const text = await configure({ [EXEC]: { ...secret, check: ['echo "[$TOKEN]"', "cat token", "false"] } }).fails(
    "apply",
  );
  expect(text).toMatch(/check\[2\] ended with status 1. The end of its stdout:\s+\[\]\s+\$TOKEN$/);
  expect(tf.instances()).toEqual({});

  await deploy({ [EXEC]: { inline: [], check: ["[ ! -f hang ] || sleep 60"], timeouts: { read: "200ms" } } });
  writeFileSync(at("hang"), "");
  const { actions, warnings } = await tf.plan();
  expect([actions, warnings]).toEqual([{}, [expect.stringContaining("timeouts.read (200ms) ran out")]]);
});

test("check does not judge a run that is still going on after its connection broke", async () => {
  const { sshd, link, configure, at } = await machine();
  const inline = ["echo x >> begun", "until [ -f go ]; do sleep 0.05; done", "rm begun"];
  const tf = configure({ [EXEC]: { inline, check: ["[ -f begun ] || [ -f go ]"] } });
  const first = tf.run("apply");
  await expect.poll(() => existsSync(at("begun")), PATIENT).toBe(true);
  link.cut();
  expect((await first).ok).toBe(false);
  const second = tf.apply();
  const pipes = () => readdirSync(sshd.tmp, { recursive: true }).filter((name) => name.includes("/run-"));
  await expect.poll(pipes, PATIENT).toHaveLength(2);
  writeFileSync(at("go"), "");
  await second;
  expect([existsSync(at("begun")), tf.attributes(EXEC).exit_code]).toEqual([false, null]);
});

test("through Terraform, a drift check sees undone work and a host that is down, and read_only runs no check", async () => {
  const { sshd, tf, exec } = await scene();
  const at = (name) => `${sshd.home}/${name}`;
  const resource = exec("x", { inline: [": > done"], check: [": > checked", "test -f done"], serial: "web" });
  tf.configure(`provider "frostmoln" {\nssh { on_unreachable = "error" }\n}\n${resource}`);
  await tf.apply();
  for (const name of ["done", "checked"]) rmSync(at(name));
  tf.env.FROSTMOLN_READ_ONLY = "1";
  expect((await tf.ok("plan")).text).toMatch(/No changes.*check was not run on/);
  expect(existsSync(at("checked"))).toBe(false);
  delete tf.env.FROSTMOLN_READ_ONLY;
  expect((await tf.apply()).text).toContain('check_failure = "check[1] ended with status 1" -> null');
  expect(existsSync(at("done"))).toBe(true);
  await sshd.halt();
  expect(await tf.fails("plan", "-refresh-only")).toContain("Error: Cannot run check on");
});
