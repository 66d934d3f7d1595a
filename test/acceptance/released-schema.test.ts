// released-schema.json is the schema of the release, commit 61507ea. Never regenerate it.
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import released from "../fixtures/released-schema.json";
import { servedSchema } from "../support/schema";
import { workspace } from "../support/terraform";

const modeOf = (attribute) => ["required", "optional", "computed"].filter((flag) => attribute[flag]).join("+");
const ALLOWED_CHANGES = {
  required: ["optional", "optional+computed"],
  optional: ["optional+computed"],
  computed: ["optional+computed"],
};

const changed = (path, was, is) => (isDeepStrictEqual(was, is) ? [] : [`${path} changed`]);
const eachKept = (path, was = {}, is = {}, compare) =>
  Object.keys(was).flatMap((name) =>
    is[name] ? compare(`${path}.${name}`, was[name], is[name]) : `${path}.${name} is gone`,
  );

function attributeBreaks(path, was, is) {
  const fixed = ({ type, sensitive, write_only, nested_type }) => [
    type,
    sensitive,
    write_only,
    nested_type?.nesting_mode,
  ];
  const modeKept = [modeOf(was), ...(ALLOWED_CHANGES[modeOf(was)] ?? [])].includes(modeOf(is));
  return [
    ...changed(path, fixed(was), fixed(is)),
    ...(modeKept ? [] : [`${path} became ${modeOf(is)}`]),
    ...blockBreaks(path, was.nested_type ?? {}, is.nested_type ?? {}),
  ];
}

function blockBreaks(path, was, is) {
  const added = Object.entries(is.attributes ?? {}).filter(([name]) => !was.attributes?.[name]);
  return [
    ...added.filter(([, { required }]) => required).map(([name]) => `${path}.${name} is new and required`),
    ...eachKept(path, was.attributes, is.attributes, attributeBreaks),
    ...eachKept(path, was.block_types, is.block_types, schemaBreaks),
  ];
}

/** For a type or a nested block. Beside `block` stands its version or its nesting. */
function schemaBreaks(path, { block: was, ...wasRest }, { block: is, ...isRest }) {
  return [...changed(path, wasRest, isRest), ...blockBreaks(path, was, is)];
}

function breaks({ provider, ...catalogs }, today) {
  const compare = (kind) => (kind === "functions" || kind === "resource_identity_schemas" ? changed : schemaBreaks);
  return [
    ...schemaBreaks("provider", provider, today.provider),
    ...Object.entries(catalogs).flatMap(([kind, types]) => eachKept(kind, types, today[kind], compare(kind))),
  ];
}

test("today's schema is a superset of the released one", async () => {
  expect(breaks(released, await servedSchema(workspace({ cli: "modern" })))).toEqual([]);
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
