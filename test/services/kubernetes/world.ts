import { inProcess } from "../../support/in-process";
import { NODE_FLAVOR, seedPlace } from "./seed";

export const CLUSTER = "frostmoln_kubernetes_cluster.it";

/** A network, and `configure` for a cluster in it. `pool` changes the initial pool. */
export async function withNetwork(settings = {}) {
  const world = await inProcess({ operationTime: 60_000, ...settings });
  const { tf, mock } = world;
  const place = await seedPlace(mock);
  const configure = ({ pool = {}, ...changes } = {}, others = {}) =>
    tf.configure({
      [CLUSTER]: {
        name: "it",
        ...place,
        initial_node_pool: { flavor_id: NODE_FLAVOR, node_count: 1, ...pool },
        ...changes,
      },
      ...others,
    });
  const state = () => tf.attributes(CLUSTER);
  return {
    ...world,
    place,
    configure,
    state,
    patch: (changes) => mock.patch("kubernetesClusters", state().id, changes),
    live: () => mock.object("kubernetesClusters", state().id),
    livePool: () => mock.object("kubernetesNodePools", state().initial_node_pool.id),
    bodies: async () => (await mock.requests()).filter(({ method }) => method !== "GET").map(({ body }) => body),
  };
}

export async function withCluster(values = {}, settings = {}) {
  const world = await withNetwork(settings);
  await world.configure(values).apply();
  await world.mock.forgetRequests();
  return world;
}

export const forbidden = { kind: "status", status: 403, body: { code: "forbidden", message: "no" }, times: "always" };
