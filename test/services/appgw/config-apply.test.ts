import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { withGateway } from "./world";

const APPLY = "frostmoln_appgw_config_apply.it";
const ROUTE = "frostmoln_appgw_route.it";
const SENDS = { method: "POST", path: "/config/apply$" };

/** The gateway has a change waiting. */
async function withChange(settings = {}) {
  const world = await withGateway({ operationTime: 5000, ...settings });
  await world.part("appgwListeners", { name: "waiting", port: 81 });
  world.parts({ [APPLY]: { triggers: { a: "1" } } });
  return world;
}

test("a removed route warns that it still serves, and the next plan applies again", async () => {
  const { tf, parts, gateway, listener_id, pool_id } = await withGateway();
  const route = { listener_id, backend_pool_id: pool_id, name: "old" };
  await parts({ [ROUTE]: route, [APPLY]: { triggers: { a: "1" }, depends_on: [ROUTE] } }).apply();
  expect((await parts({ [APPLY]: { triggers: { a: "1" } } }).apply()).text).toContain(
    'Removing the route "old" takes a config apply',
  );
  expect((await gateway()).serving.routes).toEqual(["old"]);
  expect(await tf.apply()).toMatchObject({
    actions: { [APPLY]: "update" },
    warnings: [expect.stringContaining('"seeded" has changes that are not in use')],
  });
  expect((await gateway()).serving.routes).toEqual([]);
  await tf.expectEmptyPlan();
});

test("removals warn once for their gateway, and not at all in a replacement or beside their config apply", async () => {
  const { tf, parts, pool_id } = await withGateway();
  const backends = (count, weight = 1) => {
    const names = Array.from({ length: count }, (_, index) => `frostmoln_appgw_backend.b${index}`);
    const blocks = names.map((name, index) => [name, { pool_id, address: `10.0.1.2${index}`, port: 80, weight }]);
    const triggers = Object.fromEntries(names.map((name) => [name, ref(`${name}.updated_at`)]));
    return parts({ ...Object.fromEntries(blocks), [APPLY]: { triggers } });
  };
  await backends(4).apply();
  expect((await backends(2).apply()).warnings).toEqual([expect.stringMatching(/^Removing the backend "10.0.1.2[23]"/)]);
  await tf.expectEmptyPlan();
  expect((await backends(2, 5).apply()).warnings).toEqual([]);
  expect((await tf.destroy()).warnings).toEqual([]);
});

test("a change of a trigger runs it after the part that changed", async () => {
  const { tf, parts, gateway } = await withGateway();
  const POOL = "frostmoln_appgw_backend_pool.it";
  for (const algorithm of ["round_robin", "source_ip"]) {
    await parts({
      [POOL]: { name: "it", algorithm },
      [APPLY]: { triggers: { pool: ref(`${POOL}.updated_at`) } },
    }).apply();
    expect(tf.attributes(APPLY)).toMatchObject({ revision: (await gateway()).configGeneration, status: "applied" });
    await tf.expectEmptyPlan();
  }
});

test("it waits out another apply, a fresh write and an earlier verdict", async () => {
  const { tf, mock, call, part, gateway } = await withChange({ appgwOldVerdictTime: 3000 });
  await call("POST", "/config/apply");
  await part("appgwListeners", { name: "later", port: 82 });
  await mock.set({ appgwRenderTime: 8000 });
  await tf.apply();
  expect((await gateway()).serving.listeners).toContain("later");
});

test.each([
  ["failed", "The old one still serves"],
  ["unknown", "not known which configuration serves"],
])("the verdict %s is an error that keeps state, and is not taken for the next apply's", async (outcome, message) => {
  const { tf, mock } = await withChange({ appgwApplyOutcome: outcome });
  expect(await tf.fails("apply")).toContain(message);
  expect(tf.attributes(APPLY)).toMatchObject({ status: outcome, applied_at: null });
  await mock.set({ appgwApplyOutcome: "applied", appgwOldVerdictTime: 3000 });
  await tf.apply();
  expect(tf.attributes(APPLY).status).toBe("applied");
});

test("a later revision counts, with a warning", async () => {
  const { tf, mock, gateway_id } = await withChange();
  const later = { configGeneration: 50, configRevision: 50, configStatus: "applied" };
  mock.when({ ...SENDS, afterEffect: true }, () => mock.patch("applicationGateways", gateway_id, later));
  expect((await tf.apply()).text).toContain("runs a later configuration");
  expect(tf.attributes(APPLY)).toMatchObject({ revision: 50, id: `${gateway_id}:50` });
});

test("a timeout keeps what was sent in state", async () => {
  const { tf, mock, parts, gateway } = await withChange();
  await mock.fault({ ...SENDS, kind: "holdOperation" });
  parts({ [APPLY]: { triggers: { a: "1" }, timeouts: { create: "1m" } } });
  expect(await tf.fails("apply")).toContain("Timed out after 1m (timeouts.create)");
  const revision = (await gateway()).configGeneration;
  expect(tf.attributes(APPLY)).toMatchObject({ revision, status: "applying", applied_at: null });
});

test("a gateway that cannot be read plans nothing", async () => {
  const { tf, mock, part } = await withChange();
  await tf.apply();
  await part("appgwListeners", { name: "later", port: 82 });
  await mock.fault({ method: "GET", path: "/application-gateways", kind: "status", status: 403, times: "always" });
  expect((await tf.plan({ refresh: false })).actions).toEqual({});
});

test("a pool behind a listener with a range and one without is warned of, and named when the apply is refused", async () => {
  const { tf, parts, part, pool_id } = await withGateway();
  await part("appgwListeners", { name: "single", protocol: "tcp", port: 5000, backendPoolId: pool_id });
  const LISTENER = "frostmoln_appgw_listener.it";
  const tcp = { name: "range", protocol: "tcp", port: 6000, backend_pool_id: pool_id };
  expect((await parts({ [LISTENER]: tcp }).plan()).warnings).toEqual([]);
  parts({ [LISTENER]: { ...tcp, port_range_end: 6010 }, [APPLY]: { triggers: { a: "1" }, depends_on: [LISTENER] } });
  expect((await tf.plan()).text).toContain('"range" and "single" share the pool');
  expect((await tf.run("apply")).errors.join()).toContain("Give one of them a pool of its own");
});
