// State that the first release wrote. Never regenerate these files: add new ones beside them.
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { listing } from "../../support/sshd-host";
import { login, scene, sshBlock } from "../../support/sshd-terraform";

async function stored(type: string, body: string) {
  const { sshd, tf } = await scene();
  const defaults = { ...login(sshd), host: undefined };
  tf.configure(
    `provider "frostmoln" {\n${sshBlock(defaults)}}\nresource "${type}" "x" {\n${body}\n${sshBlock({ host: sshd.host })}}`,
  );
  // A resource acts only under the key in its state, and the test server has a new one each time.
  const state = readFileSync(join(ROOT, `test/fixtures/state/${type}.tfstate`), "utf8");
  tf.write("terraform.tfstate", state.replace(/SHA256:[\w+/]{43}/, sshd.hostKeys[0].fingerprint));
  return { sshd, tf };
}

test("frostmoln_file plans no change, and its manifest still names the files", async () => {
  const { tf } = await stored("frostmoln_file", 'source = "site"\ndestination = "/srv/frostmoln-example"');
  tf.write("site/index.html", "hello");
  chmodSync(join(tf.dir, "site"), 0o755);
  chmodSync(join(tf.dir, "site/index.html"), 0o644);
  // Until a refresh, Terraform itself calls it an update that the schema has gained a sensitive attribute.
  const { before, after } = await tf.plannedChange("frostmoln_file.x", "-refresh=false");
  expect(after).toEqual(before);
  expect((await tf.ok("plan")).text).toContain("/srv/frostmoln-example/site/index.html: missing");
});

test("frostmoln_remote_exec plans no change, and still runs on_destroy", async () => {
  const { sshd, tf } = await stored("frostmoln_remote_exec", 'script = "setup.sh"\non_destroy = [": > gone"]');
  tf.write("setup.sh", "echo ready\n");
  const { before, after } = await tf.plannedChange("frostmoln_remote_exec.x", "-refresh=false");
  expect(after).toEqual(before);
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(listing(sshd.home)).toHaveProperty("gone");
});
