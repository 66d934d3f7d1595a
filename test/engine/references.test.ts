// A type's name in `references` is only text to the compiler, and is first looked up when a replacement is planned.
import { expect, test } from "vitest";
import { listOf, object, parentId, required, typeNamesIn } from "../../src/engine";
import { objectTypeOf } from "../../src/engine/plan/references";
import { frostmoln } from "../../src/provider";

const attributesIn = (type) => (type.element ? attributesIn(type.element) : (type.attributes ?? {}));

/** Each type name that these attributes reference, at any depth, with the attribute's path. */
const referencesIn = (attributes, parent) =>
  Object.entries(attributes).flatMap(([name, { references, type }]) => {
    const at = `${parent}.${name}`;
    return [...typeNamesIn(references).map((target) => ({ at, target })), ...referencesIn(attributesIn(type), at)];
  });

test("every reference names a type of API object", async () => {
  const { resources, dataSources, ephemeralResources, actions } = frostmoln;
  const references = [];
  for (const [name, load] of [resources, dataSources, ephemeralResources, actions].flatMap(Object.entries)) {
    references.push(...referencesIn((await load()).attributes, name));
  }
  expect(references).toContainEqual({ at: "frostmoln_dns_record.zone_id", target: "frostmoln_dns_zone" });

  const dangling = [];
  for (const { at, target } of references) {
    const resource = await resources[target]?.();
    if (!resource || !objectTypeOf(resource)) dangling.push(`${at}: ${target}`);
  }
  expect(dangling).toEqual([]);
});

test("the search for references looks inside collections of objects", () => {
  const inner = required(object({ id: parentId(["frostmoln_a", "frostmoln_b"], "", "") }), "");
  expect(referencesIn({ outer: required(listOf(object({ inner })), "") }, "type")).toEqual([
    { at: "type.outer.inner.id", target: "frostmoln_a" },
    { at: "type.outer.inner.id", target: "frostmoln_b" },
  ]);
});
