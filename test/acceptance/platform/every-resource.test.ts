import { expect, test } from "vitest";
import { ownerOf } from "../../../src/framework/attributes";
import { frostmoln } from "../../../src/provider";
import { cloud, resource } from "../../support/cloud";
import { asVendorState, withUuids } from "../../support/vendor-state";
import { CASES } from "./resource-cases";

test("every type of API object has a case, which updates each argument that can change", async () => {
  const { mock } = await cloud();
  for (const [name, load] of Object.entries(frostmoln.resources)) {
    const { attributes, identity } = await load();
    if (!identity) continue;
    const { setUp, fixed = [] } = CASES[name.replace("frostmoln_", "")];
    const reconciled = Object.keys(attributes).filter((attribute) => ownerOf(attributes[attribute]) === "reconciled");
    expect([...Object.keys((await setUp(mock)).updates), ...fixed].sort(), name).toEqual(reconciled.sort());
  }
});

test.each(Object.keys(CASES))("%s: create, update, drift, upgrade, import, deletion outside, destroy", async (type) => {
  const { find, erase, setUp, importId = ({ id }) => id, outlivesDestroy, synchronous } = CASES[type];
  const { tf, mock, deploy } = await cloud({ pageSize: 2 });
  const address = `frostmoln_${type}.it`;
  const { values, updates, drift } = await setUp(mock);
  const state = () => tf.attributes(address);

  await deploy(resource(address, values));
  const { id } = state();
  expect(await find(mock, state())).toBeTruthy();
  await tf.expectEmptyPlan();

  for (const [name, { value, seen }] of Object.entries(updates)) {
    values[name] = value;
    await deploy(resource(address, values));
    expect(state()).toMatchObject({ id, [name]: value });
    expect(seen(await find(mock, state()))).toEqual(value);
  }

  await drift.make(mock, state());
  expect((await tf.apply()).text).toContain(
    `${address} ${drift.action === "update" ? "will be updated in-place" : "must be replaced"}`,
  );

  // Removing the last tag removes it, and a new timeouts block is no reason for any other write.
  if (values.tags) await deploy(resource(address, { ...values, tags: undefined }));
  if (values.tags) expect(updates.tags.seen(await find(mock, state()))).toEqual({});
  delete values.tags;
  await mock.forgetRequests();
  if (!synchronous) await deploy(resource(address, values, 'timeouts { delete = "1h" }'));
  expect(await mock.writes()).toEqual([]);

  tf.configure(resource(address, values));
  const current = tf.rawState();
  for (let version = 0; version < tf.instances()[address].schema_version; version++) {
    tf.write("old.tfstate", withUuids(asVendorState(current, version)));
    await tf.expectEmptyPlan("-state=old.tfstate");
  }

  const before = state();
  tf.write("terraform.tfstate", JSON.stringify({ ...current, resources: [] }));
  const imported = await deploy(resource(address, values), `import {\nto = ${address}\nid = "${importId(before)}"\n}`);
  expect(imported.text).toMatch(/1 imported, 0 added, [01] changed, 0 destroyed/);
  // An import has no earlier spelling of an ID or a key to keep.
  const plain = (attributes) => JSON.parse(withUuids(JSON.stringify(attributes)).replace("\\r\\n", ""));
  expect(plain(state())).toMatchObject(plain({ ...values, id: before.id }));
  tf.configure(resource(address, values));
  await tf.expectEmptyPlan();

  if (!outlivesDestroy) {
    await erase(mock, state());
    expect((await tf.apply()).text).toContain("1 added, 0 changed, 0 destroyed");
  } else {
    tf.write("kept.tfstate", tf.stateText());
  }
  const last = state();
  await tf.destroy();
  expect(tf.instances()).toEqual({});
  expect(Boolean(await find(mock, last))).toBe(Boolean(outlivesDestroy));
  if (outlivesDestroy) {
    await erase(mock, last);
    expect((await tf.plan("-state=kept.tfstate")).actions).toEqual({ [address]: "create" });
  }
});
