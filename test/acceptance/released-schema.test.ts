// released-schema.json is the schema of the release, commit 61507ea. Never regenerate it.
import { expect, test } from "vitest";
import released from "../fixtures/released-schema.json";
import { servedSchema } from "../support/schema";
import { breaks } from "../support/schema-breaks";
import { workspace } from "../support/terraform";

test("today's schema is a superset of the released one", async () => {
  // These became sensitive, and CHANGELOG.md has the upgrade step.
  const announced = ["cloudinit", "ct"].map((name) => `data_source_schemas.frostmoln_${name}_config.rendered changed`);
  expect(breaks(released, await servedSchema(workspace({ cli: "modern" })))).toEqual(announced);
});

test.each([
  ["a dropped attribute", ({ block }) => delete block.attributes.name, "name is gone"],
  ["another type", ({ block }) => Object.assign(block.attributes.name, { type: "number" }), "name changed"],
  ["a new secret", ({ block }) => Object.assign(block.attributes.id, { sensitive: true }), "id changed"],
  ["a new demand", ({ block }) => Object.assign(block.attributes, { x: { required: true } }), "x is new and required"],
  [
    "a stricter mode",
    ({ block }) => Object.assign(block.attributes.tags, { optional: false, required: true }),
    "tags became required",
  ],
  [
    "another nesting",
    ({ block }) => Object.assign(block.block_types.timeouts, { nesting_mode: "list" }),
    "timeouts changed",
  ],
  ["another version", (type) => type.version++, "frostmoln_vpc changed"],
])("the comparison notices %s", (_, edit, message) => {
  const edited = structuredClone(released);
  edit(edited.resource_schemas.frostmoln_vpc);
  expect(breaks(released, edited)).toEqual([expect.stringContaining(message)]);
});
