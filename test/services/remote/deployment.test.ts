import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cloud } from "../../support/cloud";
import { beside, installCloudInit, server } from "../../support/sshd-session";

// The mock's machines do not boot. An ssh config leads every address to an sshd on loopback, where scripts stand in
// for cloud-init and systemctl, and the example's two paths are moved into the login's home.
test("examples/deployment waits for the first boot, restarts on each change, and reads the token back", async () => {
  const [{ tf, mock }, sshd] = await Promise.all([cloud(), server()]);
  const at = (name) => join(sshd.home, name);
  installCloudInit(sshd, "[ -f booted ] || { sleep 0.5; echo booted >> events; : > booted; }");
  const writeToken = "(sleep 0.5; echo K10-token > staged; mv staged node-token) >/dev/null 2>&1 &";
  beside(sshd, "systemctl", `#!/bin/sh\necho "$*" >> events\n${writeToken}\n`, 0o755);
  const config_file = beside(sshd, "config", `HostName ${sshd.host}\nPort ${sshd.port}\n`);
  tf.copy("examples/deployment");
  const local = readFileSync(join(tf.dir, "k3s.tf"), "utf8")
    .replace(/"\/[a-z3/]+\//g, '"~/')
    .replace(/sudo +=.*/g, "")
    .replace('"ubuntu"', `"${sshd.user}"\nconfig_file = "${config_file}"`);
  expect(local).toContain(config_file);
  expect(local).not.toMatch(/\/(etc|var\/lib)\//);
  tf.write("k3s.tf", local);
  tf.write("terraform.tfvars.json", JSON.stringify({ private_key_path: sshd.key.path, admin_cidr: "198.51.100.7/32" }));

  expect((await tf.apply()).text).not.toContain("unverified");
  expect(tf.output("join_token")).toBe("K10-token");
  expect(readFileSync(at("config.yaml"), "utf8")).toContain(tf.output("address"));
  await tf.expectEmptyPlan();

  writeFileSync(at("config.yaml"), "edited by hand");
  await tf.apply();
  expect(readFileSync(at("events"), "utf8")).toBe("booted\nrestart k3s\nrestart k3s\n");
  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
});
