import { entity } from "../../engine";
import { changeAddons, readPins, validatePins } from "./addons";
import { clusterDeclaration } from "./cluster-attributes";
import { deleteCluster } from "./cluster-delete";
import { planCluster } from "./cluster-plan";
import { finishInitialPool, initialPoolSteps, readInitialPool, requireRoomForPoolTags } from "./initial-pool";
import { refreshKubeconfig, tryKubeconfig, updateKubeconfig } from "./kubeconfig";
import { validateWindow, WINDOW_PERMISSION } from "./maintenance-window";
import { isClusterFailedOrGone } from "./status";
import { checkUpgrade, observeVersion, recordVersionSource, upgrade } from "./upgrade";

export const cluster = entity({
  ...clusterDeclaration,
  notes: `\`kubeconfig\` is an admin credential that cannot be revoked. To keep it out of state, set \`store_kubeconfig = false\` and use the ephemeral \`frostmoln_kubernetes_cluster_kubeconfig\`. Earlier copies of the state still hold it. An import leaves it null until the first apply.

Most changes to the initial pool replace the whole cluster. So keep that pool small, and put workloads on a \`frostmoln_kubernetes_node_pool\`. The initial pool gets a copy of the cluster's tags once, when it is created.

An upgrade drains and replaces every node. It may take 6 hours unless \`timeouts.update\` says otherwise, and applying again resumes one that has stopped. If the platform upgrades a cluster whose \`version\` is set, state keeps the old value and each plan warns.

A destroy always deletes the volumes whose reclaim policy is \`Delete\`. \`retained_volumes_on_destroy\` decides what happens to the others.`,
  lock: "id",
  protection: "data",
  loses: "every workload and object in it, all its node pools, and each volume whose reclaim policy is Delete",
  retries: [
    {
      method: "PUT",
      status: 409,
      code: "invalid_state",
      when: async (_, { id }, api) => !(await isClusterFailedOrGone(api, id)),
    },
  ],
  advice: () => ({
    [WINDOW_PERMISSION]: "Get that permission, or leave maintenance_window out.",
    retained_volumes_decision_required: "The cluster's volumes changed meanwhile, so nothing was deleted. Try again.",
    too_many_cluster_volumes: "Delete some of its persistent volume claims first.",
    only_tainted_nodes: "The cluster's own pods need a pool without NoSchedule and NoExecute taints.",
  }),

  validate(config, report) {
    validatePins(config, report);
    validateWindow(config, report);
  },
  plan: planCluster,
  observe: observeVersion,
  async readMore({ id }, prior, reading) {
    const [initial_node_pool, addon_versions, kubeconfig] = await Promise.all([
      readInitialPool(id, prior.initial_node_pool, reading),
      readPins(id, prior.addon_versions, reading),
      refreshKubeconfig(prior, reading),
    ]);
    return { initial_node_pool, addon_versions, kubeconfig, ...(reading.importing && { store_kubeconfig: false }) };
  },

  create(input, { tags, privateState }) {
    requireRoomForPoolTags(input, tags);
    recordVersionSource(privateState, input.version);
    return {};
  },
  async completeCreate(created) {
    await finishInitialPool(created);
    await created.settled();
    if (created.input.store_kubeconfig) created.save({ kubeconfig: await tryKubeconfig(created.id, created) });
  },

  async update(update) {
    const { input, changed, send, step } = update;
    const target = changed("version") ? input.version : null;
    if (target) await checkUpgrade(update, target);
    const pool = await initialPoolSteps(update);
    await updateKubeconfig(update);
    await send(["name", "maintenance_window", "tags"]);
    await pool?.retag();
    await step(["addons", "addon_versions"], () => changeAddons(update));
    await pool?.scale();
    if (target) await step(["version"], () => upgrade(update, target));
  },
  delete: deleteCluster,
});
