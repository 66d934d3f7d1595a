import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { listing } from "../../support/sshd-host";
import { login, scene } from "../../support/sshd-terraform";

async function example(path: string, cli = "default") {
  const { sshd, tf } = await scene({}, { cli });
  tf.copy(`examples/${path}`);
  tf.write("terraform.tfvars.json", JSON.stringify(login(sshd)));
  return { sshd, tf };
}

test("frostmoln_file", async () => {
  const { sshd, tf } = await example("resources/frostmoln_file");
  await tf.apply();
  expect(listing(sshd.home)).toMatchObject({
    ".config/site/reload": "644 ",
    "www/index.html": expect.stringContaining("Hello"),
    ".config/site/settings.yaml": `640 "root": "${sshd.home}/www"\n`,
  });
});

test("frostmoln_file_block, frostmoln_directory and frostmoln_symlink", async () => {
  const { sshd, tf } = await example("resources/frostmoln_file_block");
  for (const name of ["directory", "symlink"]) {
    const text = readFileSync(join(ROOT, `examples/resources/frostmoln_${name}/resource.tf`), "utf8");
    tf.write(`${name}.tf`, text.slice(text.indexOf("resource ")));
  }
  await tf.apply();
  expect(listing(sshd.home)).toMatchObject({
    ".profile": expect.stringContaining("\nexport EDITOR=vi\nexport PAGER=less\n# END"),
    "app/uploads/": "750",
    "app/current": "-> releases/1.4.2",
    "app/restart": "644 ",
  });
});

test("frostmoln_remote_exec", async () => {
  const { sshd, tf } = await example("resources/frostmoln_remote_exec");
  await tf.apply();
  expect(listing(sshd.home)["releases/current"]).toBe("644 1.4.2\n");
  expect(tf.output("system").toLowerCase()).toBe(process.platform);
});

test("the frostmoln_remote_exec action", async () => {
  const { tf } = await example("actions/frostmoln_remote_exec", "modern");
  expect((await tf.apply("-invoke=action.frostmoln_remote_exec.disk_space")).text).toContain("Mounted on");
});
