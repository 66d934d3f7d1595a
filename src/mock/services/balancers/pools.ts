import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { conflict, invalid, optionalText, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { checkProtocol, childKind, childUpdate, childWire, clearsValues, protocol, tagChanges } from "./children";
import { type Balancer, balancers, listeners, type Pool, pools } from "./records";
import { settings } from "./settings";

const listenersOf = (tenant: Tenant, pool: Pool) =>
  listeners.all(tenant, pool.parent).filter(({ defaultPool }) => defaultPool === pool);

pools.onRemove((tenant, pool) => {
  for (const listener of listenersOf(tenant, pool)) listener.defaultPool = undefined;
});

export const poolWire: Wire<Pool> = (pool, spell, tenant) =>
  omitEmpty({
    id: pools.spell(spell, pool),
    loadBalancerId: balancers.spell(spell, pool.parent),
    listenerId: listeners.spell(spell, listenersOf(tenant, pool)[0]),
    name: pool.name,
    protocol: pool.protocol,
    lbAlgorithm: pool.lbAlgorithm,
    proxyProtocol: settings.of(tenant).lbBareReplies ? undefined : pool.proxyProtocol,
    sessionPersistence: pool.sessionPersistence,
    ...childWire(pool),
  });

const lbAlgorithm = v.picklist(["round_robin", "least_connections", "source_ip", "source_ip_port"]);

const changes = v.object({
  lbAlgorithm: v.nullish(lbAlgorithm),
  sessionPersistence: v.nullish(
    v.object({
      type: v.picklist(["", "SOURCE_IP", "HTTP_COOKIE", "APP_COOKIE"]),
      cookieName: optionalText,
      persistenceTimeout: v.nullish(wholeNumber(0, 2 ** 31 - 1)),
      persistenceGranularity: optionalText,
    }),
  ),
});
type Changes = v.InferOutput<typeof changes>;

function check(balancer: Balancer, { lbAlgorithm, sessionPersistence }: Changes): void {
  if (balancer.type === "l4" && lbAlgorithm && lbAlgorithm !== "source_ip_port")
    throw invalid("lbAlgorithm", "an l4 load balancer takes only source_ip_port");
  if (sessionPersistence?.type === "APP_COOKIE" && !sessionPersistence.cookieName)
    throw invalid("sessionPersistence.cookieName", "is required with APP_COOKIE");
}

function change(pool: Pool, input: Changes, mayClear = true): void {
  check(pool.parent, input);
  const wanted = input.sessionPersistence;
  pool.lbAlgorithm = input.lbAlgorithm ?? pool.lbAlgorithm;
  if (wanted?.type) {
    pool.sessionPersistence = omitEmpty({ ...wanted, persistenceTimeout: wanted.persistenceTimeout || undefined });
  } else if (wanted && mayClear) pool.sessionPersistence = undefined;
}

export const poolKind = kind(pools, {
  ...childKind,
  name: "lbPools",
  path: "/load-balancers/:balancer/pools",
  wire: poolWire,
  create: {
    body: v.object({
      ...changes.entries,
      name: requiredText,
      protocol,
      lbAlgorithm,
      proxyProtocol: v.nullish(v.picklist(["none", "v1", "v2"]), "none"),
      listenerId: optionalText,
      tags: optionalTags,
    }),
    readyStatus: "active",
    make(input, { tenant, parent, tags }) {
      const { name, protocol, lbAlgorithm, proxyProtocol, listenerId } = input;
      checkProtocol(parent, protocol);
      const listener = listenerId ? listeners.require(tenant, listenerId, { parent, late: true }) : undefined;
      if (listener?.defaultPool) throw conflict("the listener already has a pool");
      const pool = { ...newRecord(tenant, "creating", { name, tags }), parent, protocol, lbAlgorithm, proxyProtocol };
      change(pool, input);
      if (listener) listener.defaultPool = pool;
      return pool;
    },
  },
  list: { key: "pools" },
  update: {
    ...childUpdate(v.object({ ...changes.entries, ...tagChanges, name: v.nullish(requiredText) })),
    check: (pool, input) => check(pool.parent, input),
    apply(pool, input, { tenant }) {
      change(pool, input, clearsValues(tenant));
      if (!input.sessionPersistence && tenant.settings.absentKeys === "reset") pool.sessionPersistence = undefined;
    },
  },
  control: {
    parentField: "loadBalancerId",
    seedDefaults: { name: "seeded", protocol: "tcp", lbAlgorithm: "source_ip_port" },
    patch: { body: changes, apply: (pool, input) => change(pool, input) },
  },
});
