import { type Planning, replacements, type State, UNKNOWN } from "../../engine";
import { offeredVersions } from "./catalogs";
import { type Cluster, clusterDeclaration } from "./cluster-attributes";
import { poolNeedsTags } from "./initial-pool";
import { planKubeconfig } from "./kubeconfig";
import { WINDOW_PERMISSION } from "./maintenance-window";
import { checkPoolName, warnOfDefaultCount } from "./pools";
import { planVersion } from "./upgrade";

export async function planCluster(planning: Planning<Cluster>): Promise<void> {
  planKubeconfig(planning);
  planVersion(planning);
  if (!planning.prior) await refuseDoomedCreate(planning);
  else if (planning.action() === "replace") warnOfReplacement(planning.prior, planning);
  else planUpdate(planning.prior, planning);
}

function planUpdate(prior: State<Cluster>, planning: Planning<Cluster>): void {
  const { config, planned, set, warn } = planning;
  const pool = prior.initial_node_pool;
  // Any update writes the pool's tags, so this only has to cause one.
  if (poolNeedsTags(pool, planning)) set({ updated_at: UNKNOWN });
  if (config.initial_node_pool !== UNKNOWN && config.initial_node_pool.node_count === null) {
    warnOfDefaultCount(pool.name, pool.node_count, planning);
  }
  if (config.public_ip_id !== null) {
    warn("public_ip_id has no effect", "Remove it. That changes nothing, and replaces nothing.", "public_ip_id");
  }
  const { addons } = planned;
  const dropped =
    addons === UNKNOWN || addons?.includes(UNKNOWN) ? [] : prior.addons?.filter((key) => !addons?.includes(key));
  if (dropped?.length) {
    const detail = `The platform deletes all that ${dropped.join(" and ")} installed in the cluster.`;
    warn(`This plan removes addons from the cluster "${prior.name}"`, detail, "addons");
  }
}

/** These are no part of validation, which would also block the destroy of a cluster that exists with them. */
async function refuseDoomedCreate({ config, action, ask, error }: Planning<Cluster>) {
  const { public_ip_id, initial_node_pool: pool, version } = config;
  // A replacement checks every reference by itself.
  const notOffered =
    action() === "create" && typeof version === "string" && (await ask((api) => offeredVersions(version, api)));
  if (notOffered) error("The platform would refuse version", notOffered, "version");
  if (public_ip_id !== null) {
    const detail = "The platform refuses it, since the API of a new cluster is private to its VPC. Remove it.";
    error("A new cluster cannot have a public_ip_id", detail, "public_ip_id");
  }
  const problem = pool !== UNKNOWN && typeof pool.name === "string" && checkPoolName(pool.name);
  if (problem) error("Invalid initial_node_pool.name", problem, ["initial_node_pool", "name"]);
}

function warnOfReplacement(prior: State<Cluster>, { config, planned, warn }: Planning<Cluster>): void {
  const { initial_node_pool } = clusterDeclaration.attributes;
  const causes = replacements({ initial_node_pool }, planned, prior).map((path) => path.join("."));
  if (causes.length > 0) {
    warn(
      "A change to the initial pool replaces the whole cluster",
      `${causes.join(" and ")} cannot change in place, so every workload would go. To get other nodes, put the old value back and add a frostmoln_kubernetes_node_pool.`,
      "initial_node_pool",
    );
  }
  if (prior.retained_volumes_on_destroy === null) {
    warn(
      "The old cluster's destroy fails if it has retained volumes",
      "It goes by the retained_volumes_on_destroy in state, which is unset. Set that, and apply it before this change.",
    );
  }
  if (config.maintenance_window !== null) {
    warn(
      "The new cluster may be refused after the old one is destroyed",
      `Setting maintenance_window takes the permission ${WINDOW_PERMISSION}. Check that you have it, or leave the window out.`,
      "maintenance_window",
    );
  }
}
