// State of Kubernetes and the registry as it was once written. Never regenerate these files: add new ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { workspace } from "../../support/terraform";

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

test.each([
  ["kubernetes.vendor-0.36.2.tfstate", ["kubernetes.tf"]],
  ["kubernetes.v1.tfstate", ["kubernetes.tf", "kubernetes-newer.tf"]],
])("%s opens with no request, and keeps every value", async (state, files) => {
  const tf = workspace({ cli: "modern" });
  tf.configure(files.map(fixture).join("\n"));
  tf.write("terraform.tfstate", fixture(state));
  const before = tf.instances();
  expect(before).toHaveProperty(["frostmoln_kubernetes_cluster.it"]);
  expect((await tf.apply("-refresh=false")).text).toContain("0 added, 0 changed, 0 destroyed");
  const after = tf.instances();
  for (const [address, { attributes }] of Object.entries(before))
    expect(after[address].attributes).toMatchObject(attributes);
});
