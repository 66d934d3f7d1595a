// No served type has a computed attribute inside a configured one yet, so this drives the pipeline directly.
import { expect, test } from "vitest";
import {
  computed,
  defaulted,
  listOf,
  number,
  object,
  optional,
  required,
  resource,
  string,
  UNKNOWN,
} from "../../src/framework";
import { applyChange } from "../../src/framework/apply";
import { collectDiagnostics } from "../../src/framework/diagnostics";
import { planChange } from "../../src/framework/plan";
import { openPrivateState } from "../../src/framework/private-state";

const disk = object({
  name: required(string, ""),
  size: defaulted(number, 10, ""),
  serial: computed(string, "", { changesWith: [] }),
  state: computed(string, ""),
});
const attributes = { id: computed(string, "", { changesWith: [] }), disks: optional(listOf(disk), "") };
const machine = (create) => resource({ doc: "", attributes, create, update: create });
const call = () => ({ typeName: "machine", diagnostics: collectDiagnostics(attributes) });

const configured = (...names) => ({
  id: null,
  disks: names.map((name) => ({ name, size: null, serial: null, state: null })),
});
const prior = { id: "1", disks: [{ name: "a", size: 10, serial: "s", state: "ok" }] };
const plan = async (config) =>
  (
    await planChange(
      machine(() => {}),
      { config, prior, privateState: openPrivateState() },
      call(),
    )
  ).planned;

test("with no change, nothing nested is unknown", async () => {
  expect(await plan(configured("a"))).toEqual(prior);
});

test("beside a change, a stable value stays in an old element and is unknown in a new one", async () => {
  expect((await plan(configured("a", "b"))).disks).toEqual([
    { name: "a", size: 10, serial: "s", state: UNKNOWN },
    { name: "b", size: 10, serial: UNKNOWN, state: UNKNOWN },
  ]);
});

test("a result fills the plan's unknowns, and one of the wrong shape still leaves what was saved", async () => {
  const planned = { id: UNKNOWN, disks: [{ name: "a", size: 10, serial: UNKNOWN, state: UNKNOWN }] };
  const apply = async (serial) => {
    const context = call();
    const create = async (_, { save }) => {
      save({ id: "1" });
      return { disks: [{ name: "A", size: 11, serial, state: "ok" }] };
    };
    const state = await applyChange(machine(create), { prior: null, planned, config: configured("a") }, context);
    return { state, errors: context.diagnostics.all.map(({ detail }) => detail) };
  };
  expect(await apply("s")).toEqual({ state: prior, errors: [] });
  expect(await apply(7)).toEqual({
    state: { id: "1", disks: [{ name: "a", size: 10, serial: null, state: null }] },
    errors: ["disks[0].serial is not a string"],
  });
});

test("a resource whose argument can change must have an update", () => {
  expect(() => resource({ doc: "", attributes })).toThrow("disks can change, but the resource has no update");
});
