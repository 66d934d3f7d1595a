import { expect, test } from "vitest";
import "../../support/in-process";
import { WINDOW } from "./seed";
import { CLUSTER, forbidden, withCluster, withNetwork } from "./world";

const UPDATE = { [CLUSTER]: "update" };
const IP = "11111111-2222-4333-8444-555555555555";

test("unset addons mean the defaults, and [] means none", async () => {
  expect((await withCluster()).state().addons).toEqual(["external-secrets"]);
  expect((await (await withCluster({ addons: [] })).live()).addons).toEqual([]);
});

test("addons are added and removed in place, naming what goes and sending only new pins", async () => {
  const values = { addons: ["external-dns", "external-secrets"], addon_versions: { "external-dns": "v2.1.0" } };
  const { tf, mock, configure, bodies } = await withCluster(values);
  await mock.set({ kubernetesAddonNotices: [{ code: "slow", message: "It takes a while." }] });
  const addons = ["cert-manager", "external-dns"];
  const result = await configure({
    addons,
    addon_versions: { ...values.addon_versions, "cert-manager": "v1.0.0" },
  }).apply();
  expect(result.actions).toEqual(UPDATE);
  expect(result.text).toMatch(/deletes all that external-secrets installed.*It takes a while/s);
  expect(await bodies()).toEqual([{ addons, remove: ["external-secrets"], versions: { "cert-manager": "v1.0.0" } }]);
  await mock.forgetRequests();
  await configure({ addons }).apply();
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
});

test("a removal waits for the addon change before it, but a conflict is final", async () => {
  const { mock, configure, live } = await withCluster({ addons: [] }, { kubernetesAddonTime: 120_000 });
  await configure({ addons: ["external-dns"] }).apply();
  expect((await configure({ addons: [] }).apply()).elapsed).toBeGreaterThan(100_000);
  expect((await live()).addons).toEqual([]);
  await mock.set({ kubernetesAddonWriteFailure: "conflict" });
  await mock.forgetRequests();
  await configure({ addons: ["external-dns"] }).fails("apply");
  expect(await mock.writes()).toHaveLength(1);
});

test("a pin that moved is put back, and one that cannot be read is kept", async () => {
  const { tf, mock, patch } = await withCluster({
    addons: ["external-dns"],
    addon_versions: { "external-dns": "v2.1.0" },
  });
  await patch({ versions: { "external-dns": "v1.0.0" } });
  await mock.set({ kubernetesAddonReadStatus: 501 });
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("keeps its stored values") });
  await mock.set({ kubernetesAddonReadStatus: null });
  expect((await tf.apply()).actions).toEqual(UPDATE);
  await tf.expectEmptyPlan();
});

test("public_ip_id comes and goes with no request, and only a create with it is an error", async () => {
  const { tf, mock, configure } = await withCluster();
  expect(await configure({ public_ip_id: IP }).apply()).toMatchObject({
    actions: UPDATE,
    text: expect.stringContaining("has no effect"),
  });
  expect(await tf.fails("apply", { replace: [CLUSTER] })).toContain("A new cluster cannot have a public_ip_id");
  expect((await configure().apply()).actions).toEqual(UPDATE);
  expect(await mock.writes()).toEqual([]);
  await configure({ public_ip_id: IP }).destroy();
  expect(await tf.fails("plan")).toContain("A new cluster cannot have a public_ip_id");
});

test.each([
  ["flavor_id", "k8s.gp1.large"],
  ["name", "other"],
  ["labels", { a: "b" }],
  ["taints", [{ key: "a", effect: "PreferNoSchedule" }]],
])("a new %s for the initial pool warns of the loss, and points to a separate pool", async (name, value) => {
  const { configure } = await withCluster();
  const { actions, text } = await configure({
    pool: { [name]: value },
    maintenance_window: WINDOW,
    allow_data_loss: true,
  }).plan();
  expect(actions).toEqual({ [CLUSTER]: "replace" });
  for (const words of [`initial_node_pool.${name} cannot`, "every workload", "frostmoln_kubernetes_node_pool"])
    expect(text).toContain(words);
  expect(text).toMatch(/retained_volumes_on_destroy.*update-maintenance-window/s);
});

test("an imported pool's labels and size are not lost in silence", async () => {
  const { tf, state, configure } = await withCluster({ pool: { labels: { a: "b" }, node_count: 3 } });
  const imported = { import: { [CLUSTER]: state().id } };
  tf.forget(CLUSTER);
  expect(await configure().fails("plan", imported)).toContain("initial_node_pool.labels cannot change");
  const { text } = await configure({ pool: { labels: { a: "b" }, node_count: null } }).plan(imported);
  expect(text).toContain('shrinks the node pool "default" from 3 nodes to 1');
});

test.each([
  [{ pool: { name: "Not_A_Label" } }, "is no pool name"],
  [{ pool: { flavor_id: "k8s.gp1.mediu" } }, 'Did you mean "k8s.gp1.medium"'],
  [{ control_plane_tier: "prod" }, 'The tier "prod" is not on offer'],
  [{ control_plane_tier: "production", version: "1.32" }, 'The version "1.32" is not on offer'],
  [{ control_plane_tier: "production", addons: ["dashboard"] }, 'The addon "dashboard" is not on offer'],
  [{ subnet_id: IP }, "There is no subnet"],
])("a replacement that would be refused destroys nothing: %j", async (changes, words) => {
  const { mock, configure } = await withCluster();
  expect(await configure({ ...changes, allow_data_loss: true }).fails("apply")).toContain(words);
  expect(await mock.writes()).toEqual([]);
});

test.each([
  [{ maintenance_window: { days: ["mon"] } }, "Add start_time and duration_hours and time_zone"],
  [{ maintenance_window: { ...WINDOW, days: ["Monday"] } }, 'Did you mean "mon"'],
  [{ maintenance_window: { ...WINDOW, time_zone: "Local" } }, "not an IANA time zone"],
  [{ maintenance_window: { ...WINDOW, time_zone: "europe/stockholm" } }, 'Write it as "Europe/Stockholm"'],
  [{ maintenance_window: { ...WINDOW, start_time: "2:00" } }, "HH:MM"],
  [{ addon_versions: { "external-dns": "v1" } }, "with external-dns in it"],
  [{ pool: { taints: [{ key: "a", effect: "NoSchedule" }] } }, "takes only PreferNoSchedule"],
  [{ pool: { labels: { "node.kubernetes.io/a": "" } } }, "under kubernetes.io"],
  [{ pool: { labels: { a: "b c" } } }, 'The value of "a"'],
  [{ pool: { node_count: 0 } }, "from 1 to 100"],
])("validation refuses %j", async (changes, words) => {
  expect(await (await withNetwork()).configure(changes).fails("validate")).toContain(words);
});

test("the maintenance window is sent only when it changes", async () => {
  const { tf, mock, configure } = await withCluster({ maintenance_window: WINDOW });
  await mock.set({ kubernetesMissingPermissions: ["kubernetes:kubernetes-clusters:update-maintenance-window"] });
  await configure({ name: "renamed", maintenance_window: WINDOW }).apply();
  configure({ name: "renamed" });
  await tf.expectEmptyPlan();
  const changed = configure({ maintenance_window: { ...WINDOW, duration_hours: 7 } });
  expect(await changed.fails("apply")).toContain("leave maintenance_window out");
});

test("the initial pool keeps its copy of the cluster's tags, under the defaults and its own", async () => {
  const { tf, configure, livePool } = await withNetwork();
  const apply = (defaults, own) =>
    configure(
      { tags: { copied: "1", team: "cluster" }, pool: { tags: own } },
      { provider: { default_tags: { tags: defaults } } },
    ).apply();
  await apply({ team: "all", old: "1" }, { own: "1" });
  expect((await livePool()).tags).toEqual({ copied: "1", team: "all", old: "1", own: "1" });
  await apply({ team: "new", old: "1" }, { own: "1" });
  expect((await livePool()).tags.team).toBe("new");
  await apply({ team: "new" }, null);
  expect((await livePool()).tags).toEqual({ copied: "1", team: "new" });
  await tf.expectEmptyPlan();
});

test.each([
  ["the pool's tags", { method: "PATCH" }, "could not be tagged"],
  ["the list of pools", { method: "GET", path: "/node-pools$" }, "could not be read"],
  ["the kubeconfig", { path: "/kubeconfig$" }, "could not be fetched"],
])("a healthy cluster is not tainted by a failure of %s", async (_, route, words) => {
  const { tf, mock, configure, state, livePool } = await withNetwork();
  await mock.fault({ ...forbidden, ...route });
  expect((await configure({ pool: { tags: { a: "1" } } }).apply()).text).toContain(words);
  const { id, status } = state();
  expect(status).toBe("running");
  await mock.heal();
  await tf.apply();
  expect(state()).toMatchObject({ id, kubeconfig: expect.stringContaining("mock-admin") });
  expect((await livePool()).tags).toEqual({ a: "1" });
});

test("a create that fails says why, and the cluster stays in state", async () => {
  const { mock, configure, state, sleep } = await withNetwork();
  const failure = { status: "error", statusReason: "QuotaExceeded", statusMessage: "No room", failedStep: "node_pool" };
  const applying = configure().fails("apply");
  await sleep(5000);
  const [{ id }] = await mock.objects("kubernetesClusters");
  await mock.patch("kubernetesClusters", id, failure);
  expect(await applying).toContain("QuotaExceeded, No room, in the step node_pool");
  expect(state().id).toBe(id);
});

test("a cluster whose initial pool is gone is kept, and can still be renamed", async () => {
  const { tf, mock, state, configure } = await withCluster();
  await mock.remove("kubernetesNodePools", state().initial_node_pool.id);
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("cannot be made again") });
  expect(await configure({ name: "b", pool: { node_count: 2 } }).fails("apply")).toContain("is gone");
  expect(await mock.writes()).toEqual([]);
  const before = state().initial_node_pool;
  await configure({ name: "b" }).apply();
  expect(state().initial_node_pool).toEqual(before);
});

test("with store_kubeconfig = false it is never fetched, not even by an import", async () => {
  const { tf, mock, state, configure } = await withNetwork();
  await configure({ store_kubeconfig: false }).apply();
  const { id } = state();
  await tf.expectEmptyPlan();
  tf.forget(CLUSTER);
  await tf.apply({ import: { [CLUSTER]: id } });
  expect(state().kubeconfig).toBeNull();
  expect((await mock.requests()).filter(({ path }) => path.endsWith("/kubeconfig"))).toEqual([]);

  await configure().apply();
  expect(state().kubeconfig).toContain("mock-admin");
  tf.forget(CLUSTER);
  await tf.apply({ import: { [CLUSTER]: id } });
  expect(state().kubeconfig).toContain("mock-admin");
  await configure({ store_kubeconfig: false }).apply();
  expect(JSON.stringify(tf.instances())).not.toContain("mock-admin");
});
