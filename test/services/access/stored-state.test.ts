// State of keys, policies, secrets and buckets as it was once written. Never regenerate these files: add new ones.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { workspace } from "../../support/terraform";

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

test.each([
  // Without a refresh, Terraform counts marking the newer secret_value_wo as sensitive as a change.
  ["access-buckets.vendor-0.36.2.tfstate", ["access-buckets.tf"], 1],
  ["access-buckets.v1.tfstate", ["access-buckets.tf", "access-buckets-newer.tf"], 0],
])("%s opens with no request, keeps every value, and has the policy document's bytes", async (name, files, changed) => {
  const tf = workspace({ cli: "modern" });
  tf.configure(files.map(fixture).join("\n"));
  tf.write("terraform.tfstate", fixture(name));
  const [before, state] = [tf.instances(), tf.rawState()];
  expect(before["data.frostmoln_iam_policy_document.it"].attributes.json).toContain("\\u003ca\\u003e");

  // Without its stored result, the document has to be written afresh.
  const resources = state.resources.filter(({ mode }) => mode === "managed");
  tf.write("terraform.tfstate", JSON.stringify({ ...state, resources }));
  expect((await tf.apply("-refresh=false")).text).toContain(`0 added, ${changed} changed, 0 destroyed`);
  for (const [address, { attributes }] of Object.entries(before))
    expect(tf.attributes(address)).toMatchObject(attributes);
});
