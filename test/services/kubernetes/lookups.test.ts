import { expect, test } from "vitest";
import { stringify } from "yaml";
import { inProcess } from "../../support/in-process";
import { CLUSTERS, seedCluster } from "./seed";

const EPHEMERAL = "ephemeral.frostmoln_kubernetes_cluster_kubeconfig.it";

async function withSeededCluster() {
  const { tf, mock } = await inProcess();
  const cluster = await seedCluster(mock, { name: "main" });
  const address = (type) => `data.frostmoln_kubernetes_${type}.it`;
  return {
    tf,
    mock,
    cluster,
    patch: (changes) => mock.patch("kubernetesClusters", cluster.id, changes),
    async read(type, values = {}) {
      await tf.configure({ [address(type)]: values }).apply();
      return tf.attributes(address(type));
    },
    fails: (type, values) => tf.configure({ [address(type)]: values }).fails("plan"),
    open: () => tf.configure({ [EPHEMERAL]: { name: "main" } }).plan(),
  };
}

test("the catalogs keep the platform's order", async () => {
  const { read, fails } = await withSeededCluster();
  expect((await read("versions")).versions[1]).toMatchObject({ version: "1.35", is_default: true, end_of_life: null });
  expect((await read("tiers")).tiers[1]).toMatchObject({ key: "production", control_plane_nodes: 3, ha_enabled: true });
  expect((await read("flavors")).flavors[0]).toMatchObject({ id: "k8s.gp1.medium", ram_mb: 8192, disk_gb: 80 });
  expect((await read("addons")).addons.at(-1)).toMatchObject({ key: "dashboard", disabled: true });
  expect((await read("addon_versions", { addon: "external-dns" })).versions[1].is_default).toBe(true);
  expect(await fails("addon_versions", { addon: "../tiers" })).toContain("is no addon key");
});

test("a cluster is found by ID or by a name that only one live cluster has", async () => {
  const { mock, cluster, read, fails, patch } = await withSeededCluster();
  await patch({ pendingMaintenance: [{ kind: "workers" }] });
  const found = await read("cluster", { name: "main" });
  expect(found).toMatchObject({
    id: cluster.id,
    tags: {},
    maintenance: { pending: [{ kind: "workers", deadline: null }] },
  });
  expect(await read("cluster", { id: cluster.id })).toEqual(found);
  const twin = await seedCluster(mock, { name: "main" });
  for (const type of ["cluster", "cluster_kubeconfig"]) expect(await fails(type, { name: "main" })).toContain(twin.id);
  await mock.call("DELETE", `${CLUSTERS}/${twin.id}`);
  await mock.settle();
  expect(await fails("cluster", { id: twin.id })).toContain("There is no Kubernetes cluster");
  expect(await read("cluster_kubeconfig", { name: "main" })).toMatchObject({
    id: cluster.id,
    endpoint: cluster.endpoint,
  });
});

test("a cluster's addons are null while they cannot be read", async () => {
  const { mock, cluster, read } = await withSeededCluster();
  const values = { cluster_id: cluster.id };
  expect((await read("cluster_addons", values)).addons).toMatchObject([
    { key: "external-secrets", state: "converged" },
  ]);
  await mock.set({ kubernetesAddonReadStatus: 503 });
  expect((await read("cluster_addons", values)).addons).toBeNull();
});

test("a kubeconfig that is empty, early or for another endpoint is an error", async () => {
  const { mock, cluster, fails, patch } = await withSeededCluster();
  const fetch = () => fails("cluster_kubeconfig", { id: cluster.id });
  await mock.fault({
    path: "/kubeconfig$",
    kind: "status",
    status: 200,
    body: { endpoint: "https://b", kubeconfig: "a" },
  });
  expect(await fetch()).toContain("a kubeconfig for https://b");
  await patch({ kubeconfig: "" });
  expect(await fetch()).toContain("empty kubeconfig");
  await patch({ status: "creating" });
  expect(await fetch()).toContain("Try again once it is running");
});

const base64 = (text) => Buffer.from(text).toString("base64");
const TWO_CONTEXTS = {
  "current-context": "b",
  contexts: [..."ab"].map((name) => ({ name, context: { cluster: name, user: name } })),
  clusters: [..."ab"].map((name) => ({
    name,
    cluster: { server: `https://${name}.example`, "certificate-authority-data": base64(`CA ${name}\n`) },
  })),
  users: [..."ab"].map((name) => ({
    name,
    user: { "client-certificate-data": base64(`certificate ${name}`), "client-key-data": base64(`key ${name}`) },
  })),
};

test.each([
  ["YAML", stringify(TWO_CONTEXTS)],
  ["YAML with CRLF and a BOM", `\ufeff${stringify(TWO_CONTEXTS).replaceAll("\n", "\r\n")}`],
  ["JSON", JSON.stringify(TWO_CONTEXTS)],
])("the ephemeral kubeconfig gives the parts of the current context, from %s", async (_, kubeconfig) => {
  const { open, patch } = await withSeededCluster();
  await patch({ kubeconfig });
  expect((await open()).ephemeral[EPHEMERAL]).toMatchObject({
    kubeconfig,
    host: "https://b.example",
    cluster_ca_certificate: "CA b\n",
    client_certificate: "certificate b",
    client_key: "key b",
    token: null,
  });
});

test("a kubeconfig that cannot be split comes whole, and the warning does not quote it", async () => {
  const { open, patch, cluster } = await withSeededCluster();
  await patch({ kubeconfig: "users: [{token: marked-secret" });
  const { ephemeral, text } = await open();
  expect(ephemeral[EPHEMERAL]).toMatchObject({ host: cluster.endpoint, token: null });
  expect(text).toContain("cannot be split");
  expect(text).not.toContain("marked-secret");
});
