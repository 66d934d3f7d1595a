// Every type through its life, with no faults. `-t frostmoln_vpc$` picks one type.
import { expect, test } from "vitest";
import vendorSchema from "../fixtures/vendor-schema.json";
import { providerSchemas, UNKNOWN } from "../support/in-process";
import { withUuids } from "../support/vendor-state";
import { CASES } from "./cases";
import { expectSeen, pick, plain, storedValues } from "./seen";
import { begin, forEveryType, nonEmpty } from "./subject";

/** These live on a machine, and are reached over SSH. */
const NOT_IN_THE_API = ["file", "file_block", "directory", "symlink", "remote_exec"].map((name) => `frostmoln_${name}`);
const schemas = await providerSchemas();

async function created(typeCase) {
  const subject = await begin(typeCase);
  await subject.tf.apply();
  await subject.mock.forgetRequests();
  return subject;
}

test("every type of API object has a case", () => {
  const inTheApi = Object.keys(schemas.resource).filter((type) => !NOT_IN_THE_API.includes(type));
  const covered = Object.values(CASES).map(({ type }) => type);
  expect(covered.sort()).toEqual(inTheApi.sort());
});

forEveryType("the case names each argument that does not replace", async (typeCase) => {
  const { tf, address, configure, updates, refused, local } = await created(typeCase);
  const named = {
    ...updates,
    ...refused,
    ...local,
    ...typeCase.untested,
    timeouts: true,
    ...typeCase.consent,
    deletion_protection: true,
  };
  const missing = [];
  for (const [name, { required, optional, writeOnly, description }] of Object.entries(typeCase.schema.attributes)) {
    if (name in named || writeOnly || !(required || optional) || /replaces the/.test(description)) continue;
    configure({ [name]: UNKNOWN, ...typeCase.consent });
    if ((await tf.run("plan")).actions[address] !== "replace") missing.push(name);
  }
  expect(missing, "These belong in the case's updates, local, refused or untested").toEqual([]);
});

forEveryType("create, update and destroy", async (typeCase) => {
  const { tf, mock, address, state, find, configure, values, updates, together = {} } = await begin(typeCase);
  expect(await tf.apply()).toMatchObject({ actions: { [address]: "create" } });
  expect(state()).toMatchObject(storedValues(typeCase, values));
  expect(await find()).toBeTruthy();
  await tf.expectEmptyPlan();

  const { identity } = tf.instances()[address];
  const { id } = state();
  const changes = {};
  for (const [name, value] of Object.entries(updates)) {
    const before = await find();
    Object.assign(changes, { [name]: value }, together[name]);
    expect((await configure(changes).apply()).actions, name).toEqual({ [address]: "update" });
    expect(state()).toMatchObject(storedValues(typeCase, { [name]: value }));
    if (!typeCase.runsAgain) expect([state().id, tf.instances()[address].identity]).toEqual([id, identity]);
    expectSeen(typeCase, name, value, { before, after: await find() });
    await tf.expectEmptyPlan();
  }

  if (typeCase.isTagged) {
    await configure({ ...changes, tags: undefined }).apply();
    for (const key of Object.keys(updates.tags)) expect(JSON.stringify(await find())).not.toContain(`"${key}"`);
    await tf.expectEmptyPlan();
  }

  const last = state();
  await tf.destroy();
  expect(tf.instances()).toEqual({});
  expect(Boolean(await typeCase.find(mock, last))).toBe(Boolean(typeCase.outlivesDestroy));
});

forEveryType(
  "an update with nothing to send makes no write",
  async (typeCase) => {
    const { tf, mock, address, configure, values, local } = await created(typeCase);
    const verbs = Object.keys(typeCase.schema.attributes.timeouts?.type.attributes ?? {});
    const edits = Object.entries(local).map(([name, value]) => [{ [name]: value }]);
    if (verbs.length > 0) edits.push([{ timeouts: { [verbs.at(-1)]: "1h" } }]);
    // A type with no timeouts can still be given such an update, by moving its tags to the provider's defaults.
    if (typeCase.isTagged) edits.push([{ tags: undefined }, { provider: { default_tags: { tags: values.tags } } }]);
    for (const edit of nonEmpty(edits)) {
      expect((await configure(...edit).apply()).actions).toEqual({ [address]: "update" });
      expect(await mock.writes(), JSON.stringify(edit)).toEqual([]);
      await tf.expectEmptyPlan();
    }
  },
  ({ traits, schema, isTagged }) => traits.edits.includes("local") || "timeouts" in schema.attributes || isTagged,
);

forEveryType(
  "default tags reach the object",
  async (typeCase) => {
    const { tf, find, configure } = await created(typeCase);
    await configure({}, { provider: { default_tags: { tags: { everywhere: "yes" } } } }).apply();
    expect(JSON.stringify(await find())).toContain('"everywhere":"yes"');
    await tf.expectEmptyPlan();
  },
  ({ isTagged }) => isTagged,
);

forEveryType(
  "replacements and refusals",
  async (typeCase) => {
    const { replacements, refused } = await begin(typeCase);
    nonEmpty(Object.keys({ ...replacements, ...refused }));
    for (const name of Object.keys(refused)) {
      const { tf, mock, state, find, configure, refused: own } = await created(typeCase);
      const before = state();
      await configure({ [name]: own[name], ...typeCase.consent }).fails("plan");
      await tf.fails("apply");
      expect(await mock.writes(), name).toEqual([]);
      expect(await find(before)).toBeTruthy();
      expect(state()).toEqual({ ...before, ...pick(state(), (one) => typeCase.movesByItself?.includes(one)) });
    }
    for (const name of Object.keys(replacements)) {
      const { tf, address, state, find, configure, replacements: own } = await created(typeCase);
      expect((await configure({ [name]: own[name], ...typeCase.consent }).apply()).actions, name).toEqual({
        [address]: "replace",
      });
      expect(state()).toMatchObject({ [name]: own[name] });
      expect(await find()).toBeTruthy();
      await tf.expectEmptyPlan();
    }
  },
  ({ traits }) => traits.edits.includes("replacements") || traits.edits.includes("refused"),
);

forEveryType("a change outside is put right", async (typeCase) => {
  const { tf, address, state, configure, drift, replacingDrift } = await created(typeCase);
  await configure(typeCase.consent).apply();
  expect(drift ?? replacingDrift, "The case needs a drift or a replacingDrift").toBeTruthy();
  for (const [action, change] of Object.entries({ update: drift, replace: replacingDrift })) {
    if (!change) continue;
    await change(state());
    expect((await tf.apply()).actions).toEqual({ [address]: action });
    await tf.expectEmptyPlan();
  }
});

forEveryType(
  "a deletion outside is noticed",
  async (typeCase) => {
    const { tf, mock, address, state, find } = await created(typeCase);
    await typeCase.erase(mock, state());
    expect((await tf.plan()).actions).toEqual({ [address]: "create" });
    // What such an object stood on has gone with it.
    if (typeCase.outlivesDestroy) return;
    await tf.apply();
    expect(await find()).toBeTruthy();

    await typeCase.erase(mock, state());
    await tf.destroy({ refresh: false });
    expect(tf.instances()).toEqual({});
  },
  ({ erase }) => erase,
);

forEveryType(
  "state of each older version plans nothing",
  async (typeCase) => {
    const { tf, address, state, values } = await begin(typeCase);
    const { olderState = (attributes) => attributes } = typeCase;
    // The vendor's provider wrote that state: with UUIDs, only its own attributes, and no private state or identity.
    const known = vendorSchema.resources[typeCase.type]?.attributes ?? typeCase.schema.attributes;
    await tf.configure({ [address]: pick(values, (name) => name in known || name !== "tags") }).apply();
    const current = JSON.parse(withUuids(JSON.stringify(pick(state(), (name) => name in known))));
    for (let version = 0; version < typeCase.schema.version; version++) {
      tf.setState({ [address]: { schema_version: version, attributes: olderState(current, version) } });
      await tf.expectEmptyPlan();
    }
  },
  ({ schema }) => schema.version > 0,
);

for (const way of ["ID", "identity"]) {
  forEveryType(
    `import by ${way}`,
    async (typeCase) => {
      const { tf, address, state, values } = await created(typeCase);
      const { attributes, identity } = tf.instances()[address];
      tf.forget(address);
      const target = way === "ID" ? typeCase.importId(attributes, identity) : identity;
      const { actions } = await tf.apply({ import: { [address]: target } });
      expect(actions[address] ?? "update").toBe("update");
      // An import has no earlier spelling of an ID or a key to keep.
      const expected = pick(storedValues(typeCase, values), (name) => !typeCase.notImported.includes(name));
      expect(plain(state())).toMatchObject(plain(expected));
      expect([state().id, tf.instances()[address].identity]).toEqual([attributes.id, identity]);
      await tf.expectEmptyPlan();
    },
    ({ importId }) => importId,
  );
}

forEveryType(
  "terraform query lists it",
  async (typeCase) => {
    const { tf, address, state, values } = await created(typeCase);
    // The list of a child asks for its parents, by the names that the resource has for them.
    const filters = schemas.list[typeCase.type].attributes;
    const found = await tf.list(
      typeCase.type,
      pick({ ...state(), ...values }, (name) => filters[name]?.required),
    );
    const own = found.filter(
      ({ identity }) => JSON.stringify(identity) === JSON.stringify(tf.instances()[address].identity),
    );
    expect(own).toHaveLength(1);
    expect(own[0].attributes).toMatchObject(pick(state(), (name) => ["id", "name", "tags"].includes(name)));
  },
  ({ type }) => type in schemas.list,
);
