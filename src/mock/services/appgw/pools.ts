import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { conflict, Refusal, raise, requiredText } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import * as common from "./common";
import { badRequest, refuseIf } from "./common";
import { type Fields, type Gateway, gateways, healthChecks, listeners, type Pool, pools, routes } from "./records";

const DEFAULTS = {
  protocol: "http",
  algorithm: "round_robin",
  sessionAffinity: "none",
  tlsVerifyBackend: true,
  timeoutConnectMs: 5000,
  timeoutResponseMs: 60_000,
  proxyProtocol: false,
};

const timeout = v.pipe(v.number(), v.integer(), v.minValue(0));
const editable = v.partial(
  v.object({
    protocol: v.picklist(["http", "https"]),
    algorithm: v.picklist(["round_robin", "least_connections", "source_ip"]),
    sessionAffinity: v.picklist(["none", "cookie", "source_ip"]),
    sessionCookieName: v.union([v.literal(""), v.pipe(common.headerName, v.maxBytes(64))], "is not a cookie name"),
    tlsVerifyBackend: v.boolean(),
    tlsCaCertificate: v.string(),
    tlsServerName: v.string(),
    timeoutConnectMs: timeout,
    timeoutResponseMs: timeout,
    proxyProtocol: v.boolean(),
  }),
).entries;

export const requirePool = (tenant: Tenant, gateway: Gateway, id: string) =>
  pools.find(tenant, id, gateway) ?? raise(badRequest(`the gateway has no backend pool ${id}`));

/** Only tcp listeners name a pool. */
export const listenersOf = (tenant: Tenant, pool: Pool) =>
  listeners.all(tenant, pool.parent).filter((listener) => listener.pool === pool);

export const routesTo = (tenant: Tenant, pool: Pool) =>
  listeners
    .all(tenant, pool.parent)
    .flatMap((listener) => routes.all(tenant, listener))
    .filter((route) => route.pool === pool);

export function checkServesTcp({ protocol, sessionAffinity }: Fields): void {
  refuseIf(protocol !== "http", "the pool of a tcp listener must have the protocol http");
  refuseIf(sessionAffinity === "cookie", "the pool of a tcp listener cannot use cookie affinity");
}

function merge(current: Fields, changes: Fields): Fields {
  const merged = { ...current, ...Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== 0)) };
  refuseIf(merged.sessionAffinity === "cookie" && !merged.sessionCookieName, "cookie affinity needs sessionCookieName");
  return merged;
}

function edit(pool: Pool, changes: Fields, tenant: Tenant): void {
  const merged = merge(pool.fields, changes);
  if (listenersOf(tenant, pool).length > 0) checkServesTcp(merged);
  const checkUsesProxy = healthChecks.find(tenant, "", pool)?.fields.proxyProtocol;
  refuseIf(checkUsesProxy && !merged.proxyProtocol, "the pool's health check has proxyProtocol on");
  pool.fields = merged;
  pool.writtenAt = common.preciseTime(tenant);
  if (Object.keys(changes).length > 0) common.raiseGeneration(pool.parent);
}

const poolWire: Wire<Pool> = (pool, spell) => ({
  id: pools.spell(spell, pool),
  gatewayId: gateways.spell(spell, pool.parent),
  name: pool.name,
  ...omitEmpty(pool.fields),
  ...common.childWire(pool),
});

common.raiseOnRemove(pools, (pool) => pool.parent);

export const poolKind = kind(pools, {
  ...common.tagged,
  name: "appgwBackendPools",
  path: `${common.GATEWAY}/backend-pools`,
  wire: poolWire,
  create: {
    status: 202,
    body: v.object({ name: requiredText, ...editable, tags: optionalTags }),
    make({ name, tags: _, ...given }, { tenant, parent, tags }) {
      const fields = merge(DEFAULTS, given);
      if (pools.all(tenant, parent).some((pool) => pool.name === name))
        throw conflict(`the gateway already has a backend pool named ${name}`);
      return { ...common.newChild(tenant, parent, { name, tags }), parent, fields };
    },
  },
  list: common.inferredList("backendPools"),
  update: {
    method: "PATCH",
    status: 202,
    body: v.strictObject({ ...editable, tags: optionalTags }),
    apply: (pool, { tags: _, ...changes }, { tenant }) => edit(pool, changes, tenant),
  },
  delete: {
    check(pool, { tenant }) {
      const [user] = [...routesTo(tenant, pool), ...listenersOf(tenant, pool)];
      if (user) throw new Refusal(409, "BACKEND_POOL_IN_USE", `${user.name} uses the backend pool`);
    },
  },
  control: {
    parentField: "gatewayId",
    seedDefaults: { name: "seeded" },
    patch: { body: v.object(editable), apply: edit },
  },
});
