import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { CLUSTERS, NODE_FLAVOR } from "./seed";
import { CLUSTER, withCluster, withNetwork } from "./world";

const POOL = "frostmoln_kubernetes_node_pool.a";
const pool = (values = {}) => ({ cluster_id: ref(`${CLUSTER}.id`), flavor_id: NODE_FLAVOR, ...values });
const pools = (node_count) =>
  Object.fromEntries([..."abc"].map((name) => [`frostmoln_kubernetes_node_pool.${name}`, pool({ name, node_count })]));
const counts = async (mock) =>
  (await mock.control("GET", "/objects/kubernetesNodePools")).map(({ nodeCount }) => nodeCount);

test.each([{}, { kubernetesEarlyNodeCount: true }, { readLag: 2000 }])(
  "four pools that each take 20 minutes are scaled in one apply: %j",
  async (settings) => {
    const { tf, mock, configure } = await withNetwork({ operationTime: 1_200_000, ...settings });
    await configure({}, pools(1)).apply();
    await configure({ pool: { node_count: 3 } }, pools(3)).apply();
    expect(await counts(mock)).toEqual([3, 3, 3, 3]);
    if (!settings.readLag) expect((await mock.requests()).filter(({ status }) => status === 409)).toEqual([]);
    await tf.expectEmptyPlan();
  },
);

test.each([
  ["a create", [{}, { [POOL]: pool() }], [2, 1]],
  ["the initial pool's scale", [{ pool: { node_count: 5 } }], [5]],
])("%s waits for someone else's scale", async (_, configuration, expected) => {
  const { mock, configure, state } = await withCluster({}, { operationTime: 600_000 });
  const { id, initial_node_pool } = state();
  const plan = await configure(...configuration).plan();
  await mock.call("POST", `${CLUSTERS}/${id}/node-pools/${initial_node_pool.id}/scale`, { nodeCount: 2 });
  await configure(...configuration).apply({ plan });
  expect(await counts(mock)).toEqual(expected);
});

test("a refusal that will not pass is not retried", async () => {
  const { mock, configure, patch } = await withCluster();
  expect(await configure({}, { [POOL]: pool({ name: "default" }) }).fails("apply")).toContain("409");
  await patch({ status: "error" });
  await configure({}, { [POOL]: pool() }).fails("apply");
  expect(await mock.writes()).toHaveLength(2);
});

test("a plan that shrinks a pool only because node_count is unset says so", async () => {
  const { tf, mock, configure } = await withNetwork();
  await configure({}, { [POOL]: pool({ name: "a" }) }).apply();
  await mock.patch("kubernetesNodePools", tf.attributes(POOL).id, { nodeCount: 4 });
  expect((await tf.plan()).text).toContain("To keep the nodes, set node_count = 4");
  expect((await configure({}, { [POOL]: pool({ node_count: 1 }) }).plan()).warnings).toEqual([]);
});

test("empty labels and taints are the same as none, and new ones replace with a warning", async () => {
  const { tf, configure } = await withNetwork();
  await configure({}, { [POOL]: pool() }).apply();
  expect((await configure({}, { [POOL]: pool({ labels: {}, taints: [] }) }).apply()).actions).toEqual({
    [POOL]: "update",
  });
  await tf.expectEmptyPlan();
  expect((await configure({}, { [POOL]: pool({ labels: { a: "" } }) }).plan()).text).toMatch(
    /labels changes.*its nodes/s,
  );
});

test("the initial pool cannot be imported as a pool", async () => {
  const { configure, state } = await withCluster();
  const id = `${state().id}/${state().initial_node_pool.id}`;
  expect(await configure({}, { [POOL]: pool() }).fails("plan", { import: { [POOL]: id } })).toContain("initial pool");
});

test("a failed pool that a create names is not taken over, since it may be another state's", async () => {
  const { tf, mock, configure, state } = await withCluster();
  const { id } = await mock.seed("kubernetesNodePools", { clusterId: state().id, name: "a" });
  await mock.patch("kubernetesNodePools", id, { status: "error" });
  await mock.forgetRequests();
  const text = await configure({}, { [POOL]: pool({ name: "a" }) }).fails("apply");
  expect(text).toContain(`terraform import frostmoln_kubernetes_node_pool.NAME ${state().id}/${id}`);
  expect([tf.attributes(POOL), await mock.writes()]).toEqual([undefined, []]);
});

test("a pool that is deleted already gets no DELETE", async () => {
  const { tf, mock, configure, state } = await withNetwork({ kubernetesRedeletesPools: true });
  await configure({}, { [POOL]: pool() }).apply();
  await mock.call("DELETE", `${CLUSTERS}/${state().id}/node-pools/${tf.attributes(POOL).id}`);
  await mock.settle();
  await mock.forgetRequests();
  await configure().apply({ refresh: false });
  expect([tf.attributes(POOL), await mock.writes()]).toEqual([undefined, []]);
});
