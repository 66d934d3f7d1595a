import { expect, test } from "vitest";
import vendor from "../../fixtures/vendor-schema.json";
import { workspace } from "../../support/terraform";

const KEPT_FROM_IMPORT = {
  frostmoln_instance: ["vpc_id", "subnet_id", "ssh_key_names", "security_groups"],
  frostmoln_security_group: ["vpc_id"],
  frostmoln_snapshot: ["description"],
  frostmoln_volume: ["description", "snapshot_id"],
};

/** From Terraform's form to the fixture's. */
function asInFixture(attributes) {
  const entries = Object.entries(attributes).map(
    ([name, { type, nested_type, required, optional, computed, sensitive }]) => {
      const mode = required
        ? "required"
        : optional && computed
          ? "optional_computed"
          : optional
            ? "optional"
            : "computed";
      const nested = nested_type && {
        kind: "attribute",
        nesting: nested_type.nesting_mode,
        attributes: asInFixture(nested_type.attributes),
      };
      return [name, { type, mode, sensitive, nested }];
    },
  );
  return Object.fromEntries(entries);
}

test("every attribute of the vendor's v0.36.2 is there, with the same type, mode and sensitivity", async () => {
  const { stdout } = await workspace().ok("providers", "schema", "-json");
  const [ours] = Object.values(JSON.parse(stdout).provider_schemas);
  const pairs = [
    ["provider", vendor.provider, ours.provider],
    ...Object.entries(vendor.resources).map(([name, { attributes }]) => [
      name,
      attributes,
      ours.resource_schemas[name],
    ]),
    ...Object.entries(vendor.data_sources).map(([name, { attributes }]) => [
      name,
      attributes,
      ours.data_source_schemas[name],
    ]),
  ];
  expect(pairs).toHaveLength(26);
  for (const [type, theirs, { block }] of pairs) {
    const served = asInFixture(block.attributes);
    // Our look-up also takes a name, so these are arguments that may be left out.
    if (theirs === vendor.data_sources.frostmoln_instance.attributes) {
      for (const name of ["id", "name", "vpc_id"]) theirs[name].mode = "optional_computed";
    }
    // And this one also takes a distribution and its version.
    if (theirs === vendor.data_sources.frostmoln_image.attributes) {
      for (const name of ["os_distro", "os_version"]) theirs[name].mode = "optional_computed";
    }
    // An import reads these, and a configuration may leave them out.
    for (const name of KEPT_FROM_IMPORT[type] ?? []) {
      if (theirs === vendor.resources[type].attributes) theirs[name].mode = "optional_computed";
    }
    // The vendor has added these to the rows since.
    delete served.flavors?.nested.attributes.disk_bytes;
    delete served.images?.nested.attributes.min_disk_bytes;
    for (const [name, attribute] of Object.entries(theirs)) expect(served[name], `${type}.${name}`).toEqual(attribute);
  }
  for (const name of Object.keys(vendor.resources)) {
    expect(ours.resource_schemas[name].version, name).toBe(name === "frostmoln_ssh_key" ? 2 : 1);
  }
});
