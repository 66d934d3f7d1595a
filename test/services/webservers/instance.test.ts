import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { editState, seedPlace, writesOf } from "../../support/managed";

const SITE = "frostmoln_nginx_instance.site";

async function site(settings = {}) {
  const world = await inProcess({ operationTime: 5000, ...settings });
  const { tf, mock } = world;
  const values = {
    name: "site",
    version: "1.31",
    flavor_id: "web.gp1.small",
    storage_gb: 100,
    ...(await seedPlace(mock)),
  };
  const set = (changes = {}, others = {}) => tf.configure({ [SITE]: { ...values, ...changes }, ...others });
  return { ...world, set, state: () => tf.attributes(SITE) };
}

test("a public instance is done only once it has its address, and is in state if that wait fails", async () => {
  const { set, state } = await site({ webExposeLag: 600_000 });
  expect(await set({ public: true, timeouts: { create: "1m" } }).fails("apply")).toContain("its public address");
  expect(state().id).toMatch(/^ws_/);
  await set({ public: true }).apply();
  expect(state().public_ip).toMatch(/^\d/);
});

test("a public instance whose create went unanswered is found before it is exposed", async () => {
  const { mock, set } = await site({ webExposeLag: 60_000 });
  await mock.fault({ method: "POST", path: "/webservers$", kind: "reset", afterEffect: true });
  await set({ public: true }).apply();
  expect(await mock.objects("webServers")).toMatchObject([{ public: true }]);
});

test("an instance in error is destroyed", async () => {
  const { tf, mock, set, state } = await site();
  await set().apply();
  await mock.patch("webServers", state().id, { status: "error" });
  await tf.destroy();
  expect(await mock.objects("webServers")).toEqual([]);
});

test("a rejected config stays out of state, with a warning, until another is accepted", async () => {
  const { tf, mock, set, state } = await site();
  await set({ config: { gzip: "on" } }).apply();
  await mock.set({ webConfigError: `x${"å".repeat(400)}` });
  expect(await set({ config: { gzip: "bad" } }).fails("apply")).toMatch(/It said: xå{255}…/);
  expect(await tf.plan()).toMatchObject({
    actions: { [SITE]: "update" },
    warnings: [expect.stringContaining("rejected its last config")],
  });
  await tf.apply({ refreshOnly: true });
  expect(state().config).toEqual({ gzip: "on" });

  await mock.set({ webConfigError: null });
  await set({ config: { gzip: "off" } }).apply();
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
});

test("a config that somebody else replaces meanwhile fails the apply", async () => {
  const { mock, set, state } = await site();
  await set().apply();
  const { id } = state();
  mock.when({ method: "PUT", path: "/config$", afterEffect: true }, () =>
    mock.patch("webServers", id, { typeConfig: { gzip: "x" } }),
  );
  expect(await set({ config: { gzip: "on" } }).fails("apply")).toContain("Somebody else replaced the config");
});

test("an empty config resets the settings, and none leaves them", async () => {
  const { tf, mock, set } = await site();
  await set({ config: { gzip: "on" } }).apply();
  await set().expectEmptyPlan();
  await mock.forgetRequests();
  await set({ config: {} }).apply();
  expect(await writesOf(mock)).toEqual([["PUT /config", { typeConfig: {} }]]);
  await tf.expectEmptyPlan();
});

test("each step that landed is saved when a later one fails", async () => {
  const { mock, set, state } = await site();
  await set().apply();
  await mock.fault({ method: "POST", path: "/expose$", kind: "failOperation", error: "no address" });
  expect(await set({ storage_gb: 200, name: "new", public: true }).fails("apply")).toContain("no address");
  expect(state()).toMatchObject({ storage_gb: 200, name: "new", public: false });
});

test("a grow that is accepted and then fails is an error, and one within the allocation is warned of", async () => {
  const { mock, set, state } = await site();
  await set({ storage_gb: 14 }).apply();
  expect((await set({ storage_gb: 15 }).plan()).warnings).toEqual([expect.stringContaining("16 or more")]);
  await mock.fault({ method: "POST", path: "/resize$", kind: "failOperation", error: "no room" });
  expect(await set({ storage_gb: 200 }).fails("apply")).toContain("no room");
  expect(state().storage_gb).toBe(14);
});

test("an exposure that is already under way is waited for", async () => {
  const { mock, set, state } = await site();
  await set().apply();
  await mock.fault({ method: "POST", path: "/expose$", kind: "reset", afterEffect: true });
  await set({ public: true }).apply();
  expect((await mock.requests()).some(({ status }) => status === 409)).toBe(true);
  expect(state().public_ip).toMatch(/^\d/);
  await set({ public: false }).apply();
  expect(state().public_ip).toBeNull();
});

test.each([{ flavor_id: "web.gp1.medium" }, { storage_gb: 50 }])(
  "%j fails the plan, or without strict_replacement the apply",
  async (change) => {
    const { tf, set } = await site();
    await set().apply();
    await set(change).fails("plan");
    expect(await set(change, { provider: { strict_replacement: false } }).plan()).toMatchObject({
      actions: { [SITE]: "update" },
      warnings: [expect.stringContaining("Apply will fail")],
    });
    await tf.fails("apply");
    await tf.destroy();
  },
);

test.each([{ version: "1.30" }, { php_enabled: true }, { php_version: "8.1" }, { require_tls: true }])(
  "%j says that the replacement loses the site",
  async (change) => {
    const { set } = await site();
    await set({ require_tls: false }).apply();
    const loss = new RegExp(`${Object.keys(change)} changes.*content and its public address`, "s");
    expect(await set({ ...change, allow_data_loss: true }).plan()).toMatchObject({
      actions: { [SITE]: "replace" },
      warnings: expect.arrayContaining([expect.stringMatching(loss)]),
    });
  },
);

test("a replacement for a version that is not known warns before anything is destroyed", async () => {
  const { set } = await site();
  await set().apply();
  expect((await set({ version: "1.3", allow_data_loss: true }).plan()).text).toMatch(
    /version cannot be checked.*has no catalogue/,
  );
});

test("tls_enabled = true is never sent, and only warns where the platform gives TLS", async () => {
  const { tf, mock, set } = await site();
  expect((await set({ tls_enabled: true }).apply()).text).toContain("turns nothing on");
  expect(JSON.stringify(await writesOf(mock))).not.toContain("tlsEnabled");
  await tf.expectEmptyPlan();
});

test("tls_enabled = true without TLS fails a create and an update, and neither replaces nor blocks a destroy", async () => {
  const { tf, set } = await site({ managedTls: false });
  expect(await set({ tls_enabled: true }).fails("apply")).toContain("without TLS");
  tf.untaint(SITE);
  editState(tf, SITE, { tls_enabled: true });
  await set().expectEmptyPlan();
  expect(await set({ tls_enabled: true }).fails("plan")).toContain("remove tls_enabled");
  await tf.destroy({ refresh: false });
});

test("tls_enabled = false fails the plan of a create", async () => {
  const { set } = await site();
  expect(await set({ tls_enabled: false }).fails("plan")).toContain("TLS cannot be turned off");
});

test("the data source reads the old field names too, and refuses the other kind of server", async () => {
  const { tf, mock, set, state } = await site();
  await set({ config: { gzip: "on" } }).apply();
  await mock.set({ managedWireNames: "old" });
  const { id } = state();
  await set({}, { "data.frostmoln_nginx_instance.it": { id } }).apply();
  expect(tf.attributes("data.frostmoln_nginx_instance.it")).toMatchObject({
    version: "1.31",
    config: { gzip: "on" },
    tags: {},
    port: 80,
  });
  expect(await set({}, { "data.frostmoln_apache_instance.it": { id } }).fails("plan")).toContain(
    "Use frostmoln_nginx_instance",
  );
});
