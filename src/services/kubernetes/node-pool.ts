import { entity } from "../../engine";
import { statusAt } from "../managed/shared";
import { poolDeclaration, scalePool, warnOfDefaultCount } from "./pools";

export const nodePool = entity({
  ...poolDeclaration,
  notes: `The platform changes one pool of a cluster at a time, so the provider queues them. A pool's timeout starts when its turn comes.

A pool does not inherit its cluster's tags. The cluster's initial pool cannot be imported as this resource.

Under \`create_before_destroy\`, leave \`name\` unset or change it too, since two pools cannot share one.`,
  lock: "cluster_id",
  loses: "its nodes and what is on their own disks, and stops the pods that run there",
  judge: ({ id, extra }) =>
    extra.isInitial && {
      otherType: `${id} is the cluster's initial pool. Manage it in the cluster's initial_node_pool.`,
    },
  // A create that names a failed pool makes the platform try that one again.
  uniqueBy: ["name"],
  advice: () => ({
    only_tainted_nodes: "The cluster's own pods need a pool without NoSchedule and NoExecute taints. Keep or add one.",
    node_meta_retry_mismatch:
      "A failed pool has this name, with other labels or taints. Delete it in the portal, or choose another name.",
  }),
  plan({ config, prior, warn }) {
    if (prior && config.node_count === null) warnOfDefaultCount(prior.name, prior.node_count, { warn });
  },
  async update(update) {
    const { send, step, prior, input } = update;
    await send(["tags"]);
    await step(["node_count"], () => scalePool(update, prior.node_count, input.node_count));
  },
  async delete({ api, path, remove, awaitGone }) {
    // A DELETE of a deleted pool is refused, or brings it back as deleting.
    const status = await statusAt(api, path);
    if (status !== "deleted") await (status === "deleting" ? awaitGone() : remove());
  },
});
