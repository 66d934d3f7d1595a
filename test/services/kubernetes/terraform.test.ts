import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { cloud, expression, resource } from "../../support/cloud";
import { NODE_FLAVOR, seedPlace } from "./seed";

const clusterBlock = (place, node_count, more = {}) =>
  resource("frostmoln_kubernetes_cluster.it", {
    name: "it",
    ...place,
    initial_node_pool: { flavor_id: NODE_FLAVOR, node_count },
    ...more,
  });

test("a cluster and three more pools are all scaled in one apply, with no refusal", async () => {
  const { tf, mock, deploy } = await cloud({ operationTime: 200 });
  const place = await seedPlace(mock);
  const deployWith = (node_count) =>
    deploy(
      clusterBlock(place, node_count),
      resource("frostmoln_kubernetes_node_pool.more", {
        count: 3,
        cluster_id: expression("frostmoln_kubernetes_cluster.it.id"),
        flavor_id: NODE_FLAVOR,
        node_count,
      }),
    );
  await deployWith(1);
  const { text } = await deployWith(3);
  expect(text).toContain("0 added, 4 changed, 0 destroyed");
  expect(text).not.toMatch(/Warning: (?!Provider development)/);
  const pools = await mock.control("GET", "/objects/kubernetesNodePools");
  expect(pools).toMatchObject(Array(4).fill({ nodeCount: 3, status: "active" }));
  await tf.expectEmptyPlan();
  await tf.destroy();
  expect(await mock.objects("kubernetesClusters")).toEqual([]);
  expect((await mock.requests()).filter(({ status }) => status === 409)).toEqual([]);
});

test("the ephemeral kubeconfig configures a second provider, and is in no plan, state or log", async () => {
  const { tf, mock, deploy } = await cloud({ cli: "modern" });
  // A second mock stands in for the cluster's API. Only the kubeconfig has its address and its other tenant's key.
  const { mock: inside } = await cloud();
  const token = "fmk_mock_not_a_real_key_other";
  const kubeconfig = stringify({
    "current-context": "it",
    contexts: [{ name: "it", context: { cluster: "it", user: "admin" } }],
    clusters: [{ name: "it", cluster: { server: inside.endpoint } }],
    users: [{ name: "admin", user: { token } }],
  });
  const cluster = clusterBlock(await seedPlace(mock), 1, { store_kubeconfig: false });
  await deploy(cluster);
  await mock.patch("kubernetesClusters", tf.attributes("frostmoln_kubernetes_cluster.it").id, { kubeconfig });

  tf.configure(`${cluster}
    ephemeral "frostmoln_kubernetes_cluster_kubeconfig" "it" {
      id = frostmoln_kubernetes_cluster.it.id
    }
    provider "frostmoln" {
      alias        = "inside"
      api_endpoint = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.it.host
      api_key      = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.it.token
    }
    ${resource("frostmoln_vpc.workload", { provider: expression("frostmoln.inside"), name: "workload", cidr: "10.9.0.0/16" })}`);
  tf.env.TF_LOG_PROVIDER = "trace";
  const planned = await tf.ok("plan", "-out=saved.tfplan");
  const applied = await tf.ok("apply", "saved.tfplan");
  expect(await inside.control("GET", "/objects/vpcs?tenant=other")).toContainEqual(
    expect.objectContaining({ name: "workload" }),
  );
  const savedPlan = Buffer.concat(Object.values(unzipSync(readFileSync(join(tf.dir, "saved.tfplan"))))).toString();
  expect(savedPlan).toContain("workload");
  for (const text of [planned.text, applied.text, savedPlan, tf.stateText()]) expect(text).not.toContain(token);
});
