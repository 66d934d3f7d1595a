import * as v from "valibot";
import { kind } from "../../kind/kind";
import { absentAs, newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import { omitEmpty } from "../../platform/wire";
import { childKind, childUpdate, childWire, tagChanges } from "./children";
import { balancers, type Monitor, monitors, pools } from "./records";

const HTTP_DEFAULTS = { urlPath: "/", httpMethod: "GET", expectedCodes: "200" };
const HTTP_FIELDS = ["urlPath", "httpMethod", "expectedCodes"] as const;

const positive = v.nullish(wholeNumber(1, 2 ** 31 - 1));
const changes = v.object({
  delay: positive,
  timeout: positive,
  maxRetries: positive,
  urlPath: optionalText,
  httpMethod: optionalText,
  expectedCodes: optionalText,
});
type Changes = v.InferOutput<typeof changes>;

function check({ type }: Monitor, input: Changes): void {
  const misplaced = type === "tcp" && HTTP_FIELDS.find((field) => input[field]);
  if (misplaced) throw invalid(misplaced, "is only for http and https monitors");
  if (input.expectedCodes && !/^\d{3}(-\d{3}|(, ?\d{3})*)$/.test(input.expectedCodes))
    throw invalid("expectedCodes", "must be like 200, 200-299 or 200,202");
}

function change(monitor: Monitor, input: Changes): void {
  check(monitor, input);
  for (const field of ["delay", "timeout", "maxRetries"] as const) monitor[field] = input[field] ?? monitor[field];
  for (const field of HTTP_FIELDS) monitor[field] = input[field] ?? monitor[field];
}

export const monitorKind = kind(monitors, {
  ...childKind,
  name: "lbHealthMonitors",
  path: "/load-balancers/:balancer/pools/:pool/healthmonitor",
  wire: (monitor, spell) =>
    omitEmpty({
      id: monitors.spell(spell, monitor),
      poolId: pools.spell(spell, monitor.parent),
      type: monitor.type,
      delay: monitor.delay,
      timeout: monitor.timeout,
      maxRetries: monitor.maxRetries,
      urlPath: monitor.urlPath,
      httpMethod: monitor.httpMethod,
      expectedCodes: monitor.expectedCodes,
      ...childWire(monitor),
    }),
  create: {
    body: v.object({ ...changes.entries, type: v.picklist(["tcp", "http", "https"]), tags: optionalTags }),
    readyStatus: "active",
    make(input, { tenant, parent, tags }) {
      const { type } = input;
      const monitor = {
        ...newRecord(tenant, "creating", { tags }),
        ...{ parent, type, delay: 5, timeout: 3, maxRetries: 3 },
        ...(type !== "tcp" && HTTP_DEFAULTS),
      };
      change(monitor, input);
      if (monitors.find(tenant, "", parent)) throw conflict("the pool already has a health monitor");
      return monitor;
    },
  },
  update: {
    ...childUpdate(v.object({ ...changes.entries, ...tagChanges })),
    check,
    apply(monitor, input, { tenant }) {
      change(monitor, input);
      if (monitor.type !== "tcp") Object.assign(monitor, absentAs<Changes>(tenant, input, HTTP_DEFAULTS));
    },
  },
  control: {
    parentField: "poolId",
    // The control routes name a monitor by its pool.
    hidden: (monitor, spell) => ({
      id: pools.spell(spell, monitor.parent),
      monitorId: monitors.spell(spell, monitor),
      loadBalancerId: balancers.spell(spell, monitor.parent.parent),
    }),
    sharedFields: ["status", "createdAt", "tags"],
    seedDefaults: { type: "tcp" },
    patch: { body: changes, apply: (monitor, input) => change(monitor, input) },
  },
});
