// The pool that a cluster is made with. It has routes of its own, but lives in the cluster's state.

import type { Api } from "../../api/api";
import { ApiError, nullIfGone } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { LAG_MS, pollUntil } from "../../api/poll";
import type { Tags } from "../../api/shapes";
import {
  type Created,
  desiredTags,
  type Input,
  type PrivateState,
  type Reading,
  readTags,
  recordTagWrite,
  type State,
  sameTags,
  strictTags,
  type TaggingContext,
  taggingOf,
  type Update,
} from "../../engine";
import { messageOf } from "../../runtime/errors";
import type { Cluster, Upgrade } from "./cluster-attributes";
import { anyPool, scalePool } from "./pools";
import { isClusterFailedOrGone } from "./status";

type InitialPool = State<Cluster>["initial_node_pool"];
type LivePool = Awaited<ReturnType<typeof anyPool.get>>;

const NO_TAGS: Tags = new Map();

/** The pool's tags are tracked like the cluster's, under the keys that the vendor's provider uses. */
export function poolTagging(context: TaggingContext) {
  const outer = context.privateState;
  const privateState: PrivateState = {
    get: (slot) => outer.get({ ...slot, key: `initial_node_pool.${slot.key}` }),
    set: (slot, value) => outer.set({ ...slot, key: `initial_node_pool.${slot.key}` }, value),
    toBytes: outer.toBytes,
  };
  return { ...taggingOf(context), privateState };
}

const findInitialPool = async (api: Api, cluster_id: string) =>
  (await anyPool.findAll(api, { cluster_id })).find(({ extra }) => extra.isInitial);

function toState({ id, shown, tags }: LivePool, prior: InitialPool | null, reading: Reading<Cluster>): InitialPool {
  return {
    id,
    name: shown.name ?? prior?.name ?? "",
    flavor_id: shown.flavor_id ?? prior?.flavor_id ?? "",
    node_count: shown.node_count ?? 0,
    labels: shown.labels ?? prior?.labels ?? null,
    taints: shown.taints ?? prior?.taints ?? null,
    status: shown.status ?? null,
    status_reason: shown.status_reason ?? null,
    status_message: shown.status_message ?? null,
    failed_step: shown.failed_step ?? null,
    kubernetes_version: shown.kubernetes_version ?? null,
    ...readTags(tags ?? NO_TAGS, prior?.tags ?? null, { ...poolTagging(reading), importing: reading.importing }),
  };
}

/** Undefined keeps the stored pool. */
export async function readInitialPool(clusterId: string, prior: InitialPool | null, reading: Reading<Cluster>) {
  const pool = await findInitialPool(reading.api, clusterId).catch(nullIfGone);
  if (pool) return toState(pool, prior, reading);
  if (await isClusterFailedOrGone(reading.api, clusterId)) return undefined;
  reading.warn(
    `The initial node pool of the cluster ${clusterId} is gone`,
    "It cannot be made again, so initial_node_pool keeps its stored values. Leave it as it is, and add nodes with frostmoln_kubernetes_node_pool.",
    "initial_node_pool",
  );
  return undefined;
}

/** The platform copies the cluster's tags to the pool, and the pool's own go on top. */
export function requireRoomForPoolTags({ initial_node_pool }: Input<Cluster>, clusterTags: Tags = NO_TAGS): void {
  const { size } = new Map([...clusterTags, ...(initial_node_pool.tags ?? [])]);
  if (size <= (strictTags.most ?? Infinity)) return;
  throw new ApiError(
    `With the cluster's tags, which it inherits, the initial pool would have ${size}, and the platform takes at most ${strictTags.most}. Remove some.`,
  );
}

async function retag(
  pool: LivePool,
  [prior, wanted]: [Tags | null, Tags | null],
  cluster: Created<Cluster, Upgrade> | Update<Cluster, Upgrade>,
): Promise<LivePool> {
  const tagging = poolTagging(cluster);
  const tags = desiredTags(pool.tags ?? NO_TAGS, prior, wanted, tagging);
  const { write } = anyPool.open(cluster, { cluster_id: cluster.id, id: pool.id });
  if (!sameTags(tags, pool.tags ?? NO_TAGS)) await write({ method: "PATCH", body: { tags } });
  recordTagWrite(tagging);
  return { ...pool, tags };
}

/** Undefined if the cluster runs, but its pools cannot be read. Throws if either has failed. */
async function awaitInitialPool(created: Created<Cluster, Upgrade>): Promise<LivePool | undefined> {
  let runningSince: number | undefined;
  const outcome = await pollUntil(created.api, created.limit(), {
    describe: () => "It was still waiting for the cluster and its initial pool to be ready.",
    async look(api) {
      const pool = await findInitialPool(api, created.id).catch((error: unknown) => {
        if (!(error instanceof ApiError)) throw error;
      });
      if (pool?.status === "active") return { pool };
      const status = (await created.find(api))?.status;
      if (!status || status === "error") await created.awaitReady();
      if (pool?.status === "error") await anyPool.open(created, { cluster_id: created.id, id: pool.id }).awaitReady();
      if (status === "running") runningSince ??= performance.now();
      return !pool && performance.now() - (runningSince ?? Infinity) > LAG_MS ? { pool: undefined } : undefined;
    },
  });
  return outcome.pool;
}

/** Only a failed cluster or pool is an error here, since any error has Terraform replace the cluster. */
export async function finishInitialPool(created: Created<Cluster, Upgrade>): Promise<void> {
  const { input, save, warn } = created;
  const wanted = input.initial_node_pool;
  const pool = await awaitInitialPool(created);
  if (!pool) return warn("The new cluster's initial pool could not be read", "The next plan fills it in.");
  const tagged = await retag(pool, [null, wanted.tags], created).catch((error: unknown) => {
    warn("The new cluster's initial pool could not be tagged", `${messageOf(error)}\n\nThe next apply tags it.`);
    return pool;
  });
  save({ initial_node_pool: toState(tagged, wanted, created) });
}

/** Whether the pool's tags need a write, as after a change of default_tags. */
export function poolNeedsTags({ tags, tags_all }: InitialPool, context: TaggingContext): boolean {
  const all = tags_all ?? tags ?? NO_TAGS;
  return !sameTags(desiredTags(all, tags, tags, poolTagging(context)), all);
}

/** The two steps of an update that touch the pool. It fails at once if they are due and the pool is not there. */
export async function initialPoolSteps(update: Update<Cluster, Upgrade>) {
  const { api, id, save } = update;
  const [prior, wanted] = [update.prior.initial_node_pool, update.input.initial_node_pool];
  const scales = wanted.node_count !== prior.node_count;
  const live = await findInitialPool(api, id);
  if (!live || (prior.id && !sameId(live.id, prior.id))) {
    if (!scales && sameTags(wanted.tags ?? NO_TAGS, prior.tags ?? NO_TAGS)) return undefined;
    throw new ApiError(
      `Its initial pool ${prior.id} is gone, and cannot be made again. Put the old node_count and tags back in initial_node_pool, and add nodes with frostmoln_kubernetes_node_pool.`,
    );
  }
  let pool = live;
  const saveWith = (node_count: number) =>
    save({ initial_node_pool: { ...toState(pool, wanted, update), node_count } });
  return {
    async retag() {
      pool = await retag(pool, [prior.tags, wanted.tags], update);
      saveWith(prior.node_count);
    },
    async scale() {
      if (!scales) return;
      await scalePool(anyPool.open(update, { cluster_id: id, id: pool.id }), prior.node_count, wanted.node_count);
      pool = { ...((await findInitialPool(api, id).catch(() => pool)) ?? pool), tags: pool.tags };
      saveWith(wanted.node_count);
      await update.awaitReady();
    },
  };
}
