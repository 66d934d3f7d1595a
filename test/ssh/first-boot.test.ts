import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startLink } from "../support/sshd-link";
import { installCloudInit, owned, server, session } from "../support/sshd-session";
import { login } from "../support/sshd-terraform";

test("logins share one wait for cloud-init, which lasts across a reboot; a refresh does not wait", async () => {
  const sshd = await server();
  const link = await owned(startLink(sshd.port));
  installCloudInit(
    sshd,
    "echo >> asked; [ -f booted ] || { : > booted; while printf .; do sleep 0.2; done; }; echo status: done",
  );
  const ssh = { ...login(sshd), port: link.port, wait_for_cloud_init: true, timeout: "2m" };
  await session(ssh, { purpose: "refresh" });
  expect(existsSync(join(sshd.home, "asked"))).toBe(false);
  const waiting = Promise.all([session(ssh), session(ssh), session(ssh)]);
  await expect.poll(() => existsSync(join(sshd.home, "booted")), { timeout: 30_000 }).toBe(true);
  link.cut();
  expect((await waiting).flatMap(({ warnings }) => warnings)).toEqual([]);
  expect(readFileSync(join(sshd.home, "asked"), "utf8")).toBe("\n\n");
});

test("cloud-init's own report is the error, or the warning if it recovered", async () => {
  const sshd = await server({ path: "/bin" });
  const ssh = { ...login(sshd), wait_for_cloud_init: true };
  installCloudInit(sshd, "printf '....\\nstatus: error\\nerrors:\\n\\t- Runparts: 1 failures\\n'; exit 1");
  await expect(session(ssh)).rejects.toThrow(
    "boot failed:\n\nstatus: error\nerrors:\n\t- Runparts: 1 failures\n\nSee /var/log",
  );
  installCloudInit(sshd, "while printf .; do sleep 0.2; done");
  await expect(session({ ...ssh, timeout: "1s" })).rejects.toThrow(/has not finished after 1 s.*raise timeout/);
  installCloudInit(sshd, "exit 127");
  await expect(session(ssh)).rejects.toThrow(/has no cloud-init/);
  installCloudInit(sshd, "echo extended_status: degraded done; exit 2");
  expect((await session(ssh)).warnings).toEqual([expect.stringMatching(/finished with problems .* degraded done/)]);
});
