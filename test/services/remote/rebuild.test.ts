// Machines that are rebuilt at the same address, as Terraform's own replacement of an instance does.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listing } from "../../support/sshd-host";
import { generateKey } from "../../support/sshd-keys";
import { startLink } from "../../support/sshd-link";
import { beside, owned, server } from "../../support/sshd-session";
import { scene, sshBlock } from "../../support/sshd-terraform";

const BOTH = (action) => ({ "frostmoln_file.f": action, "frostmoln_remote_exec.x": action });

test("IDs are stored without a login; a new bastion_id forgets one key, and a new host_id replaces", async () => {
  const { sshd, tf, file, exec } = await scene();
  const jump = await server({ key: sshd.key });
  const link = await owned(startLink(jump.port));
  tf.write("run.sh", "echo ran >> runs");
  /** An ID is unknown until the apply, as that of an instance is. */
  const configure = (ids, more = {}) => {
    const ssh = { bastion_host: jump.host, bastion_port: link.port, ...more };
    const instances = Object.entries(ids).map(([name, id]) => {
      ssh[name] = `@${name}@`;
      return `resource "terraform_data" "${name}" { triggers_replace = ${id} }\n`;
    });
    const resources = file("f", { content: "", destination: "f", ssh }) + exec("x", { script: "run.sh", ssh });
    tf.configure(instances.join("") + resources.replace(/"@(\w+)@"/g, "terraform_data.$1.id"));
  };
  const stored = (name) => Object.keys(BOTH()).map((address) => tf.attributes(address)[name]);
  const untouched = () => [stored("host_key_fingerprint"), stored("revision"), stored("id"), link.connections];
  configure({});
  await tf.apply();
  const [before, firstBastion] = [untouched(), stored("bastion_fingerprint")];

  configure({ host_id: 1, bastion_id: 1 });
  expect((await tf.apply("-refresh=false")).text).toContain("2 added, 2 changed, 0 destroyed");
  expect([untouched(), stored("bastion_fingerprint")]).toEqual([before, firstBastion]);

  await jump.halt();
  const newJump = await server({ port: jump.port, key: sshd.key });
  configure({ host_id: 1, bastion_id: 2 });
  expect((await tf.apply("-refresh=false")).text).toContain("1 added, 2 changed, 1 destroyed");
  expect([untouched(), stored("bastion_fingerprint")]).toEqual([before, [null, null]]);
  expect(listing(sshd.home).runs).toBe("644 ran\n");

  // The same address under an alias is no other machine, and the new bastion is accepted.
  const config_file = beside(sshd, "config", `Host web\nHostName ${sshd.host}\nPort ${sshd.port}\n`);
  configure({ host_id: 1, bastion_id: 2 }, { host: "web", port: undefined, config_file });
  expect(await tf.plan()).toEqual({ actions: BOTH("update"), warnings: [] });

  await sshd.halt();
  const rebuilt = await server({ port: sshd.port, key: sshd.key });
  configure({ host_id: 2, bastion_id: 2 });
  expect((await tf.apply()).text).toContain("3 added, 0 changed, 3 destroyed");
  expect(listing(rebuilt.home)).toEqual({ f: "644 ", runs: "644 ran\n" });
  expect(stored("host_key_fingerprint")).toEqual(Array(2).fill(rebuilt.hostKeys[0].fingerprint));
  expect(stored("bastion_fingerprint")).toEqual(
    Array(2).fill(`${newJump.hostKeys[0].fingerprint} 127.0.0.1:${link.port}`),
  );
});

test("a rotation works in one apply as the guide says, and otherwise the error names the ways out", async () => {
  const { sshd, tf, file } = await scene();
  const next = await generateKey(join(sshd.directory, "next"));
  const authorized = join(sshd.directory, "authorized_keys");
  const inherit = { private_key_path: undefined };
  const configure = (key, names) => {
    const resources = {
      own: file("own", { content: "", destination: "own", ssh: { private_key_path: key.path, host_id: "@" } }),
      kept: file("kept", {
        content: "",
        destination: "kept",
        keep_on_destroy: true,
        ssh: { ...inherit, host_id: "@" },
      }),
      stuck: file("stuck", { content: "", destination: "stuck", ssh: { ...inherit, host_id: "@" } }),
    };
    tf.configure(`provider "frostmoln" {\n${sshBlock({ private_key_path: key.path, agent: false })}}
      resource "terraform_data" "instance" {
        triggers_replace = "${key.path}"
        provisioner "local-exec" { command = "cp ${key.path}.pub ${authorized}" }
      }
      ${names.map((name) => resources[name].replace('"@"', "terraform_data.instance.id")).join("")}`);
  };
  configure(sshd.key, ["own", "kept", "stuck"]);
  await tf.apply();

  configure(next, ["own", "kept", "stuck"]);
  const text = await tf.fails("destroy", "-target=frostmoln_file.stuck");
  expect(text).toMatch(
    /Error: Cannot remove .* refused the login .* old key back .* keep_on_destroy = true .* state rm/,
  );
  await tf.ok("state", "rm", "frostmoln_file.stuck");

  configure(next, ["own", "kept"]);
  expect((await tf.apply()).text).toContain("3 added, 0 changed, 3 destroyed");
  expect(readFileSync(authorized, "utf8")).toBe(next.publicKey);
});
