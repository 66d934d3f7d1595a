import { expect, test } from "vitest";
import { nullProviderDirectory } from "../../../scripts/tools/null-provider";
import { listing } from "../../support/sshd-host";
import { scene } from "../../support/sshd-terraform";

test("a move from null_resource runs nothing and keeps the ID, and a later change runs", async () => {
  const { sshd, tf, exec } = await scene({}, { providers: { "hashicorp/null": nullProviderDirectory() } });
  tf.configure('resource "null_resource" "a" {\ntriggers = { n = "1" }\n}');
  await tf.apply();
  const { id } = tf.attributes("null_resource.a");
  const moved = "moved {\nfrom = null_resource.a\nto = frostmoln_remote_exec.a\n}\n";
  const configure = (n) => tf.configure(moved + exec("a", { inline: ["echo >> a"], triggers: { n } }));

  configure("1");
  expect((await tf.apply()).text).toContain("Plan: 0 to add, 1 to change, 0 to destroy");
  expect(tf.attributes("frostmoln_remote_exec.a").id).toBe(id);
  expect(sshd.log()).not.toContain("Accepted");
  await tf.expectEmptyPlan();

  configure("2");
  await tf.apply();
  expect(listing(sshd.home)).toEqual({ a: "644 \n" });
});
