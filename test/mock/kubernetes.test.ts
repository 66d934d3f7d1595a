import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { session } from "./session";

const POOL = { flavorId: "k8s.gp1.medium", nodeCount: 1 };
const BAD = "400 VALIDATION_ERROR";

async function withCluster(settings = {}) {
  const mock = await session(settings);
  const { vpc, subnet } = await mock.stack();
  const request = { name: "main", vpcId: vpc.id, subnetId: subnet.id, initialNodePool: POOL, tags: { a: "1" } };
  const { body: cluster } = await mock.api("POST", "/kubernetes-clusters", request);
  const path = `/kubernetes-clusters/${cluster.id}`;
  const patch = (body) => mock.control("PATCH", `/objects/kubernetesClusters/${cluster.id}`, body);
  return { ...mock, request, cluster, path, patch, pools: `${path}/node-pools` };
}

test("a cluster is answered at once, becomes ready with its pool, and stays readable once deleted", async () => {
  const { cluster, path, pools, get, answer, arm, request, api, settle } = await withCluster();
  expect(cluster).toMatchObject({ status: "creating", kubernetesVersion: "1.35", addons: ["external-secrets"] });
  expect((await get(pools)).nodePools).toMatchObject([{ name: "default", status: "active", tags: { a: "1" } }]);
  expect((await get(`${path}/kubeconfig`)).endpoint).toBe((await get(path)).endpoint);
  expect(await answer("DELETE", path)).toBe("204");
  expect((await get("/kubernetes-clusters")).clusters).toMatchObject([{ status: "deleted" }]);

  await arm({ kind: "holdOperation" });
  const { body: slow } = await api("POST", "/kubernetes-clusters", { ...request, addons: [] });
  expect(await answer("GET", `/kubernetes-clusters/${slow.id}/kubeconfig`)).toBe("409 invalid_state");
  expect(await answer("POST", `/kubernetes-clusters/${slow.id}/node-pools`, POOL)).toBe("409 invalid_state");
  await settle();
  expect(await get(`/kubernetes-clusters/${slow.id}`)).toMatchObject({ status: "running", addons: [] });
});

test("a cluster's create refuses what the platform does", async () => {
  const { request, answer, set, path, cluster } = await withCluster();
  for (const change of [
    { scheme: "public" },
    { publicIpId: "x" },
    { kubernetesVersion: "1.32" },
    { kubernetesVersion: "1.35.2" },
    ...["europe/stockholm", "Europe/STOCKHOLM", "+01:00", "Local"].map((timeZone) => ({
      maintenanceWindow: { ...cluster.maintenanceWindow, timeZone },
    })),
    { addons: ["dashboard"] },
    { versions: { "external-dns": "v2.0.0" } },
    { initialNodePool: { ...POOL, tags: {} } },
    { initialNodePool: { ...POOL, labels: { "a.k8s.io/x": "" } } },
    { initialNodePool: { ...POOL, taints: [{ key: "a", effect: "NoSchedule" }] } },
  ]) {
    expect(await answer("POST", "/kubernetes-clusters", { ...request, ...change })).toBe(BAD);
  }
  await set({ kubernetesMissingPermissions: ["kubernetes:kubernetes-clusters:update-maintenance-window"] });
  expect(await answer("PUT", path, { name: "new" })).toBe("200");
  const { maintenanceWindow } = cluster;
  expect(await answer("PUT", path, { maintenanceWindow })).toBe("403 insufficient_permission");
});

test("a dropped addon must be named, and waits for the change before it", async () => {
  const { path, answer, get, settle } = await withCluster({ kubernetesAddonTime: 60_000 });
  const put = (body) => answer("PUT", `${path}/addons`, body);
  expect(await put({ addons: [] })).toBe(BAD);
  expect(await put({ addons: ["external-secrets"], versions: { "external-secrets": "v1.0.0" } })).toBe("200");
  expect((await get(`${path}/addons`)).addons).toMatchObject([{ pinnedVersion: "v1.0.0", state: "converging" }]);
  expect(await answer("POST", `${path}/upgrade`, { kubernetesVersion: "1.36" })).toBe("400 addon_not_verified");
  expect(await put({ addons: [], remove: ["external-secrets"] })).toBe("409 invalid_state");
  await settle();
  expect(await put({ addons: [], remove: ["external-secrets"] })).toBe("200");
});

test("a stopped upgrade blocks the pools, and the same request resumes it", async () => {
  const { path, pools, answer, operate, get, set } = await withCluster({ kubernetesUpgradeFailure: "window_ended" });
  const upgrade = () => operate("POST", `${path}/upgrade`, { kubernetesVersion: "1.36" });
  expect(await answer("POST", `${path}/upgrade`, { kubernetesVersion: "1.34" })).toBe(BAD);
  expect((await upgrade()).status).toBe("failed");
  expect(await get(path)).toMatchObject({ status: "upgrading", upgradeFailure: "window_ended" });
  expect(await answer("POST", pools, POOL)).toBe("409 invalid_state");
  await set({ kubernetesUpgradeFailure: null });
  await upgrade();
  expect(await get(path)).toMatchObject({ status: "running", kubernetesVersion: "1.36" });
});

test("retained volumes need a decision with a fresh token", async () => {
  const { path, patch, get, answer } = await withCluster();
  await patch({ volumes: [{}] });
  const query = async () =>
    `?retainedVolumes=keep&retainedSetToken=${(await get(`${path}/persistent-volumes`)).retainedSetToken}`;
  const stale = await query();
  await patch({ volumes: [{}, { reclaimPolicy: "Unknown" }] });
  for (const each of ["", stale]) {
    expect(await answer("DELETE", path + each)).toBe("409 retained_volumes_decision_required");
  }
  expect(await answer("DELETE", path + (await query()))).toBe("204");
});

test("scaling locks the cluster, and a pool without hard taints must remain", async () => {
  const { path, pools, api, answer, get, arm, settle } = await withCluster();
  const initial = `${pools}/${(await get(pools)).nodePools[0].id}`;
  expect(await answer("DELETE", initial)).toBe("409 conflict");
  const tainted = { ...POOL, name: "gpu", taints: [{ key: "gpu", effect: "NoSchedule" }] };
  const pool = `${pools}/${(await api("POST", pools, tainted)).body.id}`;
  expect(await answer("POST", pools, tainted)).toBe("409 conflict");
  expect((await api("DELETE", initial)).body.details.reason).toBe("only_tainted_nodes");
  expect((await api("PATCH", pool, { taints: [] })).body.details.reason).toBe("node_meta_fixed");
  await arm({ kind: "holdOperation" });
  expect((await api("POST", `${pool}/scale`, { nodeCount: 3 })).body.status).toBe("scaling");
  expect((await get(path)).status).toBe("scaling");
  expect((await api("POST", `${initial}/scale`, { nodeCount: 2 })).body.message).toContain("already in progress");
  await settle();
  expect(await answer("DELETE", pool)).toBe("204");
  expect(await get(pool)).toMatchObject({ status: "deleted", nodeCount: 3 });
  expect(await answer("POST", `${pool}/scale`, { nodeCount: 1 })).toBe("404 not_found");
});

test("only an old binding has scopes, and it cannot lose its last grant", async () => {
  const { cluster, answer, seed } = await withCluster();
  const binding = { clusterId: cluster.id, namespace: "apps", serviceAccount: "web", scopes: ["compute:read"] };
  expect(await answer("POST", "/workload-identity/bindings", binding)).toBe("400 BINDING_SCOPES_RETIRED");
  const { id } = await seed("workloadIdentityBindings", binding);
  expect(await answer("POST", "/workload-identity/bindings", { ...binding, scopes: [] })).toBe("409 conflict");
  expect(await answer("PUT", `/v1/workload-identity/bindings/${id}`, {})).toBe(
    "400 nested BINDING_WOULD_HAVE_NO_GRANT",
  );
});

test("node flavors start at medium, and a kubeconfig has the cluster's CA", async () => {
  const { path, pools, get, answer } = await withCluster();
  expect((await get("/v1/kubernetes/flavors")).flavors[0]).toMatchObject({
    id: POOL.flavorId,
    diskBytes: 80 * 2 ** 30,
  });
  expect(await answer("POST", pools, { ...POOL, flavorId: "k8s.gp1.small" })).toBe(BAD);
  const [, data] = /certificate-authority-data: ([\w+/=]+)/.exec((await get(`${path}/kubeconfig`)).kubeconfig);
  expect(new X509Certificate(atob(data)).ca).toBe(true);
});

test("an upgrade's refusal says more or less about an unverified addon, and names a pool that is not ready", async () => {
  const { path, pools, patch, api, get, set, control } = await withCluster();
  const refusal = async () => (await api("POST", `${path}/upgrade`, { kubernetesVersion: "1.36" })).body;
  const [pool] = (await get(pools)).nodePools;
  await control("PATCH", `/objects/kubernetesNodePools/${pool.id}`, { kubernetesVersion: "1.34.3" });
  expect((await refusal()).code).toBe("pool_behind");
  await control("PATCH", `/objects/kubernetesNodePools/${pool.id}`, { status: "error" });
  expect((await refusal()).code).toBe("pool_not_active");
  const key = "external-secrets";
  await patch({ versions: { [key]: "v1.0.0" } });
  for (const [kubernetesUnverifiedAddons, addons] of Object.entries({
    full: [{ key, version: "v1.0.0", moveToVersion: "v2.0.0" }],
    noTarget: [{ key, version: "v1.0.0" }],
    keyOnly: [{ key }],
    noDetails: undefined,
  })) {
    await set({ kubernetesUnverifiedAddons });
    const { code, details } = await refusal();
    expect([code, details?.addons]).toEqual(["addon_not_verified", addons]);
  }
});

test("a failed scale leaves the first pool active at its old size, and a remade pool has another ID", async () => {
  const { pools, cluster, get, arm, answer, control } = await withCluster();
  const [{ id }] = (await get(pools)).nodePools;
  await arm({ kind: "failOperation", path: "/scale$" });
  expect(await answer("POST", `${pools}/${id}/scale`, { nodeCount: 3 })).toBe("200");
  expect(await get(`${pools}/${id}`)).toMatchObject({ status: "active", nodeCount: 1 });
  await control("POST", `/remake/kubernetesNodePools/${id}`);
  expect(await answer("GET", `${pools}/${id}`)).toBe("404 not_found");
  expect((await get(pools)).nodePools).toMatchObject([{ name: "default", clusterId: cluster.id }]);
});
