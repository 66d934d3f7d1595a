// The fixture has each attribute as the vendor's newest release has it, and those that only its v0.36.2 had.
// It leaves out what the vendor has removed: the data source appgw_versions, and a load balancer's flavor_id.
import { beforeAll, describe, expect, test } from "vitest";
import vendor from "../../fixtures/vendor-schema-newest.json";
import { servedSchema } from "../../support/schema";
import { workspace } from "../../support/terraform";

let served;
beforeAll(async () => {
  served = await servedSchema(workspace());
});

const modeOf = ({ required, optional, computed }) =>
  required ? "required" : optional && computed ? "optional_computed" : optional ? "optional" : "computed";

/** From Terraform's form to the fixture's. */
function asInFixture({ attributes = {}, block_types = {} }) {
  const plain = Object.entries(attributes).map(([name, { type, nested_type, sensitive, write_only, ...flags }]) => {
    const nested = nested_type && {
      kind: "attribute",
      nesting: nested_type.nesting_mode,
      attributes: asInFixture(nested_type),
    };
    return [name, { type, mode: modeOf(flags), sensitive, write_only, nested }];
  });
  const blocks = Object.entries(block_types).map(([name, { nesting_mode, block }]) => [
    name,
    { mode: "optional", nested: { kind: "block", nesting: nesting_mode, attributes: asInFixture(block) } },
  ]);
  return Object.fromEntries([...plain, ...blocks]);
}

/** We may add attributes, and make one optional and computed where that takes the same configurations. */
function likeTheirs(ours, theirs, mayWiden) {
  const entries = Object.entries(theirs).map(([name, { mode, nested }]) => {
    const own = ours[name];
    if (!own) return [name, undefined];
    const isWidened = own.mode === "optional_computed" && mayWiden.includes(mode);
    const inner = own.nested && {
      ...own.nested,
      attributes: likeTheirs(own.nested.attributes, nested?.attributes ?? {}, mayWiden),
    };
    return [name, { ...own, mode: isWidened ? mode : own.mode, nested: inner }];
  });
  return Object.fromEntries(entries);
}

describe.each([
  ["resources", 71, "resource_schemas", ["optional"]],
  ["data_sources", 51, "data_source_schemas", ["optional", "required", "computed"]],
])("%s", (kind, count, catalog, mayWiden) => {
  test(`all ${count} of the vendor's are served`, () => {
    const names = Object.keys(vendor[kind]);
    expect(names).toHaveLength(count);
    expect(names.filter((name) => !served[catalog][name])).toEqual([]);
  });

  test.for(Object.entries(vendor[kind]))("%s has the vendor's attributes and version", ([name, theirs]) => {
    const { block, version } = served[catalog][name];
    expect(likeTheirs(asInFixture(block), theirs.attributes, mayWiden)).toEqual(theirs.attributes);
    expect(version).toBe(theirs.schema_version ?? 0);
  });
});
