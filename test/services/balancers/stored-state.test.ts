// State of balancers and tenant settings as it was once written. Never regenerate these files: add new ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { keepProviderRunning, workspace } from "../../support/terraform";

keepProviderRunning();

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

/** Removing flavor_id is the one step that the upgrade to version 3 asks of a configuration. */
const balancers = fixture("balancers.tf").replace(/ *flavor_id.*\n/, "");

async function expectToOpenWhole(state, configuration) {
  const tf = workspace({ cli: "modern" });
  tf.configure(configuration);
  tf.write("terraform.tfstate", fixture(state));
  const before = tf.instances();
  expect((await tf.apply("-refresh=false")).text).toContain("0 added, 0 changed, 0 destroyed");
  for (const [address, { attributes }] of Object.entries(before)) {
    const { flavor_id, ...kept } = attributes;
    expect(tf.attributes(address)).toMatchObject(kept);
    expect(tf.attributes(address)).not.toHaveProperty("flavor_id");
  }
  expect(tf.instances()["frostmoln_load_balancer.it"].schema_version).toBe(3);
  return tf;
}

test("state from the vendor's v0.36.2 opens with no request, and gets its types", async () => {
  const tf = await expectToOpenWhole("balancers.vendor-0.36.2.tfstate", balancers);
  expect(["l4", "it"].map((name) => tf.attributes(`frostmoln_load_balancer.${name}`).type)).toEqual(["l4", "l7"]);
});

test.each([2, 3])(
  "our state at version %i opens with no request, and still knows which link it made",
  async (version) => {
    const configuration = balancers + fixture("balancers-newer.tf");
    const tf = await expectToOpenWhole(`balancers.v${version}.tfstate`, configuration);
    tf.configure(configuration.replace(/default_pool_id.*/, ""));
    const { actions, warnings } = await tf.plan("-refresh=false");
    expect(actions).toEqual({ "frostmoln_lb_listener.spare": "update" });
    expect(warnings.join()).not.toContain("stays linked");
  },
);
