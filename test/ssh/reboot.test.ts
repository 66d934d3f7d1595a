import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { inlineStep } from "../../src/services/remote/commands";
import { runSteps } from "../../src/services/remote/run-steps";
import { startSshd } from "../support/sshd";
import { reach, targetOf } from "../support/sshd-host";
import { startLink } from "../support/sshd-link";
import { playBootId } from "../support/sshd-reboot";

async function rebooting(timeoutMs = 60_000) {
  const sshd = await startSshd();
  const link = await startLink(sshd.port);
  onTestFinished(() => link.stop().then(sshd.stop));
  const bootId = playBootId(sshd);
  const host = await reach(targetOf(sshd, { port: link.port }), { waitForBoot: true });
  host.options.timeoutMs = timeoutMs;
  const run = (commands: string[], output = {}) =>
    runSteps({ host }, [inlineStep("inline", commands)], { expect_reboot: true }, output);
  return { sshd, link, bootId, run };
}

test("the link may drop, logins may fail for a while, and the run ends only with a new boot ID", async () => {
  const { sshd, link, bootId, run } = await rebooting();
  const nologin = join(sshd.home, "nologin");
  writeFileSync(join(sshd.home, ".rc"), "\n[ ! -f nologin ] || { rm nologin; echo Going down; exit 1; }", {
    flag: "a",
  });
  let done = false;
  const stdout = () => {
    writeFileSync(nologin, "");
    link.cut();
  };
  const running = run(["echo", "sleep 1"], { stdout }).finally(() => {
    done = true;
  });
  await expect.poll(() => link.connections === 2 && !existsSync(nologin), { timeout: 30_000 }).toBe(true);
  expect(done).toBe(false);
  writeFileSync(bootId, "second");
  expect(await running).toBe(null);
});

test("a shutdown may kill the command, but a failure is a failure, and so is a host that does not reboot", async () => {
  const { bootId, run } = await rebooting(3_000);
  expect(await run([`echo second > ${bootId}`, "kill $$"])).toBe(null);
  await expect(run(["exit 1"])).rejects.toThrow("inline[0] ended with status 1");
  await expect(run(["true"])).rejects.toThrow(/not back with a new boot ID after 3 s/);
});
