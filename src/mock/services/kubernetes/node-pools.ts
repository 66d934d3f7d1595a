import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import type { Call } from "../../http/call";
import { write } from "../../http/write";
import type { CreateContext } from "../../kind/definition";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { deleteWork } from "../../kind/writes";
import { assignGiven, newRecord } from "../../platform/record";
import { conflict, optionalText, parse, Refusal, wrongState } from "../../platform/refusal";
import { optionalTags, strictTags, type Tags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import { change } from "../../platform/work";
import { guard } from "./permissions";
import { type Cluster, clusterStatus, failureFields, type Pool, pools, poolWire } from "./records";
import { hasHardTaint, labels, nodeCount, poolFields, type Taint, taints } from "./schemas";
import { settings } from "./settings";

const PATH = "/kubernetes-clusters/:cluster/node-pools";
const poolSchema = v.object({ ...poolFields, tags: optionalTags });
type PoolInput = Omit<v.InferOutput<typeof poolSchema>, "tags">;

const conflictFor = (reason: string, message: string) =>
  new Refusal(409, "conflict", message, { siblings: { details: { reason } } });

export function newPool(tenant: Tenant, parent: Cluster, input: PoolInput, tags: Tags): Pool {
  const record = newRecord(tenant, "creating", { tags });
  const { name = `pool-${record.id.slice(0, 8)}`, flavorId, nodeCount, labels, taints } = input;
  const kubernetesVersion = parent.controlPlaneVersion;
  return { ...record, parent, name, flavorId, nodeCount, labels, taints, isInitial: false, kubernetesVersion };
}

const taintSet = (given: Taint[]) => new Set(given.map(({ key, value, effect }) => `${key}=${value}:${effect}`));
const keepsNodeMeta = (pool: Pool, given: Partial<Pick<Pool, "labels" | "taints">>) =>
  isDeepStrictEqual(given.labels ?? pool.labels, pool.labels) &&
  isDeepStrictEqual(taintSet(given.taints ?? pool.taints), taintSet(pool.taints));

const livePools = (tenant: Tenant, cluster: Cluster) =>
  pools.all(tenant, cluster).filter((pool) => !["deleting", "deleted"].includes(shownStatus(pool)));

function checkNotAllTainted(remaining: Pick<Pool, "taints">[]): void {
  if (remaining.every(hasHardTaint)) throw conflictFor("only_tainted_nodes", "only tainted nodes would be left");
}

function makePool(input: PoolInput, { tenant, parent, tags }: CreateContext<Pool>): Pool {
  const status = clusterStatus(tenant, parent);
  if (status !== "running") throw wrongState(`the cluster is ${status}`);
  const namesake = pools.all(tenant, parent).find((pool) => pool.name === input.name && pool.status !== "deleted");
  if (!namesake) {
    checkNotAllTainted([...livePools(tenant, parent), input]);
    return newPool(tenant, parent, input, tags);
  }
  if (shownStatus(namesake) !== "error") throw conflict(`a node pool named ${input.name} already exists`);
  if (!keepsNodeMeta(namesake, input)) {
    throw conflictFor("node_meta_retry_mismatch", "a failed pool is retried with the labels and taints that it has");
  }
  return Object.assign(namesake, { status: "creating", flavorId: input.flavorId, nodeCount: input.nodeCount, tags });
}

function refuseDuringUpgrade(pool: Pool): void {
  if (pool.parent.status === "upgrading") throw wrongState("the cluster is upgrading");
}

function scale(call: Call) {
  const pool = target(pools, call);
  const wanted = parse(v.object({ nodeCount }), call.body);
  const [status, cluster] = [shownStatus(pool), clusterStatus(call.tenant, pool.parent)];
  if (status === "deleted") throw pools.missing(pool.name);
  if (status === "scaling" || cluster === "scaling") throw conflict("a scale operation is already in progress");
  if (status !== "active") throw wrongState(`the node pool is ${status}`);
  if (cluster !== "running") throw wrongState(`the cluster is ${cluster}`);
  const apply = () => assignGiven<Pool>(pool, wanted);
  if (settings.of(call.tenant).kubernetesEarlyNodeCount) apply();
  const work = change(pools.type, "scale", pool, { busy: ["scaling"], apply });
  return write(call, work, { mode: "status", wire: poolWire });
}

function remove(call: Call) {
  const pool = target(pools, call);
  const status = shownStatus(pool);
  const redeletes = status === "deleted" && settings.of(call.tenant).kubernetesRedeletesPools;
  if (!redeletes) {
    if (status === "deleted" || status === "deleting") throw wrongState(`the node pool is ${status}`);
    refuseDuringUpgrade(pool);
    const others = livePools(call.tenant, pool.parent).filter((other) => other !== pool);
    if (others.length === 0) throw conflict("the last node pool of a cluster cannot be deleted");
    checkNotAllTainted(others);
  }
  return write(call, deleteWork(pools, { busy: ["deleting"], softStatus: "deleted" }, pool, call), { mode: "status" });
}

const nodeMeta = { labels: v.optional(labels), taints: v.optional(taints) };

export const poolKind = kind(pools, {
  name: "kubernetesNodePools",
  path: PATH,
  wire: poolWire,
  tagRules: strictTags,
  guard,
  create: { mode: "status", body: poolSchema, make: makePool, readyStatus: "active" },
  list: { key: "nodePools", paging: "none", totalKey: null },
  update: {
    method: "PATCH",
    body: v.object({ tags: optionalTags, ...nodeMeta }),
    check(pool, input) {
      refuseDuringUpgrade(pool);
      if (!keepsNodeMeta(pool, input)) throw conflictFor("node_meta_fixed", "labels and taints are fixed at create");
    },
  },
  routes: { [`POST ${PATH}/:id/scale`]: scale, [`DELETE ${PATH}/:id`]: remove },
  control: {
    parentField: "clusterId",
    canRemake: true,
    seedDefaults: { flavorId: "k8s.gp1.medium", nodeCount: 1 },
    patch: {
      body: v.object({
        ...failureFields,
        ...nodeMeta,
        nodeCount: v.optional(nodeCount),
        kubernetesVersion: optionalText,
      }),
      apply: (pool, input) => assignGiven<Pool>(pool, input),
    },
  },
});
