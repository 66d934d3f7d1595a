// State that released builds wrote. Never regenerate these files: add new ones beside them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths";
import { cloud, defaultTags, instance, PUBLIC_KEY, resource, seedNetwork, WEB } from "../../support/cloud";
import { keepProviderRunning, workspace } from "../../support/terraform";
import { asVendorState, withUuids } from "../../support/vendor-state";

keepProviderRunning();

const fixture = (name) => readFileSync(join(ROOT, "test/fixtures/state", name), "utf8");

function open(state, configuration = "") {
  const tf = workspace({ cli: "modern" });
  tf.configure(fixture("api-types.tf") + configuration);
  tf.write("terraform.tfstate", fixture(state));
  return tf;
}

test("state from the vendor's v0.36.2 opens with no request, and keeps every value", async () => {
  const tf = open("api-types.vendor-0.36.2.tfstate");
  const before = tf.instances();
  // Without a refresh, Terraform counts marking the instance's newer secrets as sensitive as a change.
  expect((await tf.apply("-refresh=false")).text).toContain("0 added, 1 changed, 0 destroyed");
  for (const [address, { attributes, schema_version }] of Object.entries(tf.instances())) {
    expect(attributes).toMatchObject(before[address].attributes);
    expect(schema_version).toBe(before[address].schema_version + 1);
  }
});

test("our state at schema version 1 opens whole, and its private state still steers the plan", async () => {
  const more = (name, values) =>
    instance({ name, ...values }, 'timeouts { create = "1s" }', `frostmoln_instance.${name}`);
  const extras = more("imported", { ssh_key_names: ["it"] }) + more("pending", {});
  const tf = open("api-types.v1.tfstate", defaultTags({ team: "a" }) + extras);
  expect((await tf.plan("-refresh=false")).actions).toEqual({
    "frostmoln_instance.imported": "update",
    "frostmoln_instance.pending": "replace",
  });

  tf.configure(fixture("api-types.tf") + extras);
  const change = await tf.plannedChange("frostmoln_instance.it", "-refresh=false");
  expect(change.before).toEqual({
    power_state: null,
    hostname: null,
    fqdn: null,
    deletion_protection: null,
    ...tf.attributes("frostmoln_instance.it"),
  });
  expect(change.after.tags_all).toEqual({ role: "web" });
});

test.each([
  [0, "UUIDs"],
  [0, "public IDs"],
  [1, "UUIDs"],
  [1, "public IDs"],
])(
  "an instance in the vendor's state at version %i with %s plans nothing, against the other spelling",
  async (version, ids) => {
    const { tf, mock, deploy } = await cloud();
    const { placement } = await seedNetwork(mock);
    const configuration = instance({ ...placement, tags: { a: "1" } });
    await deploy(configuration);
    const { id } = tf.attributes(WEB);
    const vendors = asVendorState(tf.rawState(), version);
    tf.write("terraform.tfstate", ids === "UUIDs" ? withUuids(vendors) : vendors);
    tf.configure(ids === "UUIDs" ? configuration : withUuids(configuration));
    expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
    expect(tf.attributes(WEB).id).toBe(ids === "UUIDs" ? withUuids(id) : id);
  },
);

test("the vendor's private state says which default tags it wrote, and its other keys are kept", async () => {
  const { tf, mock, deploy } = await cloud();
  await deploy(instance());
  await mock.patch("instances", tf.attributes(WEB).id, { tags: { team: "a", theirs: "b" } });
  const state = tf.rawState();
  const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64");
  state.resources[0].instances[0].private = base64({ tftags_default_keys: base64(["team"]), future: base64(1) });
  tf.write("terraform.tfstate", JSON.stringify(state));
  await tf.apply();
  expect(tf.attributes(WEB).tags_all).toEqual({ theirs: "b" });
  expect(tf.instances()[WEB].private).toBe(base64({ future: base64(1), tenant_v1: base64(mock.tenantId) }));
});

test("an SSH key at version 0, whose ID was a UUID, becomes known by its name", async () => {
  const { tf, deploy } = await cloud();
  await deploy(resource("frostmoln_ssh_key.it", { name: "me", public_key: PUBLIC_KEY }));
  tf.write(
    "terraform.tfstate",
    asVendorState(tf.rawState(), 0).replace('"id":"me"', '"id":"11111111-2222-4333-8444-555555555555"'),
  );
  expect(tf.attributes("frostmoln_ssh_key.it").id).not.toBe("me");
  expect((await tf.apply()).text).toContain("0 added, 0 changed, 0 destroyed");
  expect(tf.attributes("frostmoln_ssh_key.it").id).toBe("me");
});
