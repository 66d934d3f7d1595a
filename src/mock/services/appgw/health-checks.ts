import * as v from "valibot";
import { kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { optionalText } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { fieldPatch, GATEWAY, raiseGeneration, raiseOnRemove, refuseIf, unsetOr, untagged } from "./common";
import { listenersOf } from "./pools";
import { type Fields, healthChecks, type Pool, pools } from "./records";

const positive = unsetOr(1, 2 ** 31 - 1);
const body = v.object({
  protocol: v.nullish(v.picklist(["http", "https", "tcp"]), "http"),
  path: optionalText,
  expectedStatus: v.nullish(v.pipe(v.string(), v.regex(/^[1-5]\d\d(-[1-5]\d\d)?$/, "must be like 200 or 200-299"))),
  port: unsetOr(1, 65_535),
  proxyProtocol: v.nullish(v.boolean(), false),
  intervalSeconds: positive,
  timeoutSeconds: positive,
  healthyThreshold: positive,
  unhealthyThreshold: positive,
});

/** A PUT replaces the whole check, so what it leaves out takes the default. */
function accept(tenant: Tenant, pool: Pool, input: v.InferOutput<typeof body>): Fields {
  const { protocol, path, expectedStatus, port, proxyProtocol } = input;
  const { intervalSeconds = 10, timeoutSeconds = 5, healthyThreshold = 2, unhealthyThreshold = 3 } = input;
  refuseIf(protocol === "tcp" && (path || expectedStatus), "a tcp check takes no path and no expectedStatus");
  refuseIf(timeoutSeconds >= intervalSeconds, "timeoutSeconds must be below intervalSeconds");
  refuseIf(proxyProtocol && !pool.fields.proxyProtocol, "proxyProtocol needs the pool's proxyProtocol");
  const isBehindRange = listenersOf(tenant, pool).some((listener) => listener.portRangeEnd);
  refuseIf(isBehindRange && !port, "behind a port range, the health check needs a port");
  raiseGeneration(pool.parent);
  return {
    ...{ protocol, proxyProtocol, intervalSeconds, timeoutSeconds, healthyThreshold, unhealthyThreshold },
    path: path ?? "/",
    expectedStatus: expectedStatus ?? "200-299",
    port: port ?? null,
  };
}

raiseOnRemove(healthChecks, (check) => check.parent.parent);

export const healthCheckKind = kind(healthChecks, {
  ...untagged,
  name: "appgwHealthChecks",
  path: `${GATEWAY}/backend-pools/:pool/health-check`,
  wire: (check, spell) => ({
    // The row's ID has no public form, and is left out where IDs are public.
    ...(pools.spell(spell, check.parent) === check.parent.id && { id: check.id }),
    poolId: pools.spell(spell, check.parent),
    ...check.fields,
  }),
  create: {
    method: "PUT",
    status: 202,
    body,
    make: (input, { tenant, parent }) => ({
      ...newRecord(tenant, "active"),
      parent,
      fields: accept(tenant, parent, input),
    }),
  },
  update: {
    method: "PUT",
    status: 202,
    body,
    apply(check, input, { tenant }) {
      check.fields = accept(tenant, check.parent, input);
    },
  },
  delete: {},
  control: { parentField: "poolId", sharedFields: [], patch: fieldPatch(Object.keys(body.entries)) },
});
