import { execFileSync } from "node:child_process";
import { chownSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { PLAIN_LOGIN, SUDO_LOGIN } from "../../support/sshd-others";
import { scene } from "../../support/sshd-terraform";

const ownerOf = (path: string) => String(execFileSync("stat", ["-c", "%U:%G %a", path])).trim();

test("an ordinary login needs sudo for a protected place, and then sets owner and mode there", async () => {
  const { sshd, tf, file, exec } = await scene({ user: SUDO_LOGIN });
  const etc = join(sshd.directory, "etc");
  mkdirSync(join(etc, "init.d"), { recursive: true });
  tf.write("tree/a", "a");
  tf.write("tree/sub/b", "b");
  const service = { content: "#!", destination: `${etc}/init.d/app`, mode: "4750" };
  tf.configure(file("service", service));
  expect(await tf.fails("apply")).toMatch(/Cannot write \S+\/init.d\/app on .* Permission denied .* set sudo = true/);

  const owned = { sudo: true, owner: PLAIN_LOGIN, group: "daemon" };
  tf.configure(
    file("service", { ...service, ...owned }) +
      file("tree", { source: "tree", destination: `${etc}/opt`, ...owned }) +
      file("secret", { content_wo: "s", content_wo_version: 1, destination: "~/secret", ...owned }) +
      exec("who", { inline: ["id -un", 'echo "$V"'], environment: { V: "a 'b'" }, sudo: true }),
  );
  await tf.apply();
  const paths = [service.destination, `${etc}/opt/tree/sub`, `${etc}/opt/tree/sub/b`, `${sshd.home}/secret`];
  const wanted = ["4750", "755", "644", "600"].map((mode) => `${PLAIN_LOGIN}:daemon ${mode}`);
  expect(paths.map(ownerOf)).toEqual(wanted);
  expect(ownerOf(`${etc}/opt`)).toBe("root:root 755");
  expect(tf.attributes("frostmoln_remote_exec.who").stdout).toBe("root\na 'b'\n");

  for (const path of paths) chownSync(path, 0, 0);
  expect((await tf.apply()).text).toMatch(/secret: owner changed.*Plan: 0 to add, 3 to change/);
  expect(paths.map(ownerOf)).toEqual(wanted);
  await tf.destroy();
  expect([listing(etc), listing(sshd.home)]).toEqual([{ "init.d/": "755" }, {}]);
});

test("a login without sudo is told so at once", async () => {
  const { tf, exec } = await scene({ user: PLAIN_LOGIN });
  tf.configure(exec("x", { inline: ["true"], sudo: true }));
  expect(await tf.fails("apply")).toMatch(/sudo on \S+ asks for a password. Set sudo_password/);
});

test("a timeout stops a command that runs as root", async () => {
  const { sshd, tf, exec } = await scene({ user: SUDO_LOGIN });
  const inline = ["trap ': > stopped; exit' TERM", "sleep 60 & wait"];
  tf.configure(exec("x", { inline, sudo: true, raw: 'timeouts { create = "3s" }' }));
  expect(await tf.fails("apply")).toContain("ran out");
  expect(listing(sshd.home)).toHaveProperty("stopped");
});
