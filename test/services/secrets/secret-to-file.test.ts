import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cloud } from "../../support/cloud";
import { startSshd } from "../../support/sshd";
import { listing } from "../../support/sshd-host";
import { login } from "../../support/sshd-terraform";

test("the example puts each version of a secret on a machine, and stores none", async () => {
  const { tf, mock } = await cloud({ cli: "modern" });
  const sshd = await startSshd();
  onTestFinished(sshd.stop);
  const { id } = await mock.seed("secrets", { secretValue: "hush-one\n" });
  tf.copy("examples/secret-to-file");
  tf.write("terraform.tfvars.json", JSON.stringify({ ...login(sshd), secret_id: id }));

  const first = await tf.apply();
  expect(listing(sshd.home)[".config/app/token"]).toBe("600 hush-one\n");
  await tf.expectEmptyPlan();

  await mock.patch("secrets", id, { secretValue: "hush-two\n" });
  const second = await tf.apply();
  expect(listing(sshd.home)[".config/app/token"]).toBe("600 hush-two\n");
  const backup = readFileSync(join(tf.dir, "terraform.tfstate.backup"), "utf8");
  expect(first.text + second.text + backup + tf.stateText()).not.toContain("hush");
});
