// A provider for the framework's own tests. It writes what it does to events.log, in Terraform's directory.
import { appendFileSync } from "node:fs";
import * as v from "valibot";
import {
  combineServices,
  computed,
  defaulted,
  ephemeralResource,
  listOf,
  mapOf,
  number,
  object,
  optional,
  provider,
  required,
  resource,
  setOf,
  slot,
  string,
} from "../../../src/framework";
import { sleep } from "../../../src/runtime/abort";

const record = (event) => appendFileSync("events.log", `${event}\n`);
const id = computed(string, "", { changesWith: [] });
const nothing = async () => {};

const lease = ephemeralResource({
  doc: "",
  attributes: {
    name: required(string, "", { check: (name) => (name === "" ? "Give it a name." : undefined) }),
    scopes: optional(listOf(string), ""),
    ttl: defaulted(number, 60, ""),
    token: computed(string, "", { sensitive: true }),
  },
  async open({ name, ttl }) {
    record(`open ${name} ${process.pid}`);
    let renewals = 0;
    return {
      result: { token: `${name}-${ttl}`, scopes: [] },
      renewAt: new Date(),
      async renew() {
        record(`renew ${name} ${++renewals}`);
        return renewals < 2 ? new Date() : undefined;
      },
      async close({ signal }) {
        if (name === "stuck") await new Promise(() => {});
        await sleep(20, signal);
        record(`close ${name}`);
      },
    };
  },
});

/** `behaviour` is "wait" (until stopped), "crash" (an uncaught error, and no return), or else a short pause. */
const task = resource({
  doc: "",
  attributes: { id, behaviour: required(string, "", { replace: "it has run" }) },
  async create({ behaviour }, { save, signal }) {
    save({ id: "saved" });
    record(`create ${behaviour} ${process.pid}`);
    if (behaviour === "crash") await new Promise(() => setTimeout(() => JSON.parse("{")));
    await sleep(behaviour === "wait" ? Infinity : 1000, signal);
    return { id: "done" };
  },
  read: async (prior) => prior,
  delete: nothing,
});

const disk = object({
  zone: optional(string, "", { replace: "a disk cannot move" }),
  size: optional(number, ""),
  labels: optional(listOf(string), ""),
  limits: optional(object({ paths: optional(listOf(string), "") }), ""),
});

/** Like an API, it answers null for every empty list, and an empty list for every null one. */
const flip = (list) => (list === null ? [] : list.length === 0 ? null : list);
const echo = (one) => ({ ...one, labels: flip(one.labels), limits: { paths: flip(one.limits?.paths ?? null) } });
const observe = async ({ list, set, map, fixed }) => ({
  id: "machine",
  list: list?.map(echo) ?? [],
  set: set?.map(echo).reverse() ?? [],
  map: new Map([...(map ?? [])].map(([key, one]) => [key, echo(one)])),
  fixed: fixed?.map(echo) ?? [],
});

const machine = resource({
  doc: "",
  attributes: {
    id,
    list: optional(listOf(disk), ""),
    set: optional(setOf(disk), ""),
    map: optional(mapOf(disk), ""),
    fixed: optional(listOf(disk), "", { replace: "these are built in" }),
  },
  identity: ["id"],
  movesFrom: [
    {
      typeName: "frostmoln_task",
      move(stored, { version, privateState }) {
        privateState.set(slot("moved", v.number()), version);
        return { ...stored, id: "machine", list: [{ zone: stored.behaviour, size: stored.missing }] };
      },
    },
  ],
  create: observe,
  read: observe,
  update: ({ input }) => observe(input),
  delete: nothing,
});

export const toyProvider = provider({
  source: "frostmoln/frostmoln",
  doc: "",
  attributes: { token: optional(string, "") },
  configure: ({ token }) => typeof token === "string" && record(`configure ${token}`),
  ...combineServices([
    {
      resources: { frostmoln_task: async () => task, frostmoln_machine: async () => machine },
      ephemeralResources: { frostmoln_lease: async () => lease },
    },
  ]),
});
