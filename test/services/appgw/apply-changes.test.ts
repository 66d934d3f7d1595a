import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { denying, seedNetwork } from "./set-up";
import { withGateway } from "./world";

const [GATEWAY, POOL, ROUTE, BACKEND, CHECK, POLICY, RULE, ATTACHMENT, PUBLICATION] = [
  "application_gateway",
  "appgw_backend_pool",
  "appgw_route",
  "appgw_backend",
  "appgw_health_check",
  "appgw_waf_policy",
  "appgw_waf_rule",
  "appgw_waf_policy_attachment",
  "appgw_waf_policy_publication",
].map((type) => `frostmoln_${type}.it`);
const SENDS = { method: "POST", path: "/config/apply$" };
const provider = { apply_gateway_changes: true };

/** The gateway is not in state, so only its parts can make good what a run left. */
async function applying(settings = {}) {
  const world = await withGateway({ operationTime: 5000, ...settings });
  const { tf, mock, gateway_id, listener_id, pool_id } = world;
  return {
    ...world,
    route: (name, more = {}) => ({ listener_id, backend_pool_id: pool_id, name, ...more }),
    parts: (blocks, gateway = gateway_id) =>
      tf.configure({
        provider,
        ...Object.fromEntries(Object.entries(blocks).map(([at, values]) => [at, { gateway_id: gateway, ...values }])),
      }),
    applies: async () => (await mock.writes()).filter((write) => write.endsWith("/config/apply")).length,
    async expectAllInUse() {
      const { configGeneration, ...gateway } = await world.gateway();
      expect(gateway).toMatchObject({ configStatus: "applied", configRevision: configGeneration });
      expect(await tf.plan()).toMatchObject({ warnings: [] });
      await tf.expectEmptyPlan();
    },
  };
}

test("creates and removals are in use when they are done", async () => {
  const { tf, parts, route, gateway, expectAllInUse } = await applying({ appgwRenderTime: 1000 });
  const names = ["a", "b", "c", "d"];
  await parts(Object.fromEntries(names.map((name) => [ROUTE + name, route(name)]))).apply();
  expect((await gateway()).serving.routes.sort()).toEqual(names);
  await expectAllInUse();
  expect((await tf.destroy()).warnings).toEqual([]);
  expect((await gateway()).serving.routes).toEqual([]);
});

test("four creates that are ready together send one config apply, and a change of tags none", async () => {
  const { parts, route, applies } = await applying();
  const routes = (tags) => Object.fromEntries([..."abcd"].map((name) => [ROUTE + name, route(name, { tags })]));
  await parts(routes({})).apply();
  await parts(routes({ team: "shop" })).apply();
  expect(await applies()).toBe(1);
});

test.each([false, true])(
  "a replaced route is never missing, with create_before_destroy = %s",
  async (create_before_destroy) => {
    const { mock, parts, route, gateway, expectAllInUse } = await applying();
    const lifecycle = { create_before_destroy };
    await parts({ [ROUTE]: route("old", { lifecycle }) }).apply();
    const served = new Set();
    mock.intercept(async (_, proceed) => {
      served.add((await gateway()).serving.routes.join());
      return proceed();
    });
    await parts({ [ROUTE]: route("new", { lifecycle }) }).apply();
    expect([...served]).toEqual(create_before_destroy ? ["old", "old,new", "new"] : ["old", "new"]);
    await expectAllInUse();
  },
);

/** A route that is in use. `served` gathers each set of routes that the gateway serves from now on. */
async function withRoute(others = {}) {
  const world = await applying();
  await world.parts({ ...others, [ROUTE]: world.route("old") }).apply();
  const served = new Set();
  world.mock.intercept(async (_, proceed) => {
    served.add((await world.gateway()).serving.routes.join());
    return proceed();
  });
  return { ...world, served };
}

test("a route is never missing when it is tainted, or when its successor was refused", async () => {
  const { tf, mock, parts, route, served, expectAllInUse } = await withRoute({ [POOL]: { name: "it" } });
  tf.taint(ROUTE);
  await tf.apply();
  await mock.set({ appgwApplyOutcome: "failed" });
  expect(await parts({ [POOL]: { name: "it" }, [ROUTE]: route("bad") }).fails("apply")).toContain("tainted");
  await mock.set({ appgwApplyOutcome: "applied" });
  await parts({ [POOL]: { name: "it" }, [ROUTE]: route("good") }).apply();
  expect([...served]).toEqual(["old", "good"]);
  await expectAllInUse();
});

test("a config apply that is queued when a replacement begins is left to its create", async () => {
  const { mock, sleep, parts, route, served, expectAllInUse } = await withRoute({ [POOL]: { name: "it" } });
  mock.when({ method: "DELETE" }, () => sleep(100));
  mock.when({ method: "POST", path: "/routes$" }, () => sleep(20_000));
  await parts({ [POOL]: { name: "it", algorithm: "source_ip" }, [ROUTE]: route("new") }).apply();
  expect([...served]).toEqual(["old", "new"]);
  await expectAllInUse();
});

test("a successor that cannot be made says how to avoid a gap, and that works", async () => {
  const { tf, mock, parts, route, gateway_id, served, expectAllInUse } = await withRoute({ [POOL]: { name: "it" } });
  await mock.fault({ method: "POST", path: "/routes$", kind: "status", status: 400 });
  const blocks = { [POOL]: { gateway_id, name: "it" }, [ROUTE]: { gateway_id, ...route("new") } };
  expect(await parts(blocks).fails("apply")).toContain("apply the fix with apply_gateway_changes = false");
  await tf.configure(blocks).apply();
  await parts(blocks).apply();
  expect([...served]).toEqual(["old", "new"]);
  await expectAllInUse();
});

test("a backend whose address changes is out of use when its delete ends", async () => {
  const { mock, parts, pool_id, gateway } = await applying();
  await parts({ [BACKEND]: { pool_id, address: "10.0.1.20", port: 80 } }).apply();
  let served;
  mock.when({ method: "POST", path: "/backends$" }, async () => {
    served = (await gateway()).serving.backends;
  });
  await parts({ [BACKEND]: { pool_id, address: "10.0.1.21", port: 80 } }).apply();
  expect(served).toEqual([]);
});

test("a refused create is an error on each resource that waited, and leaves nothing tainted or untracked", async () => {
  const { tf, mock, parts, route, pool_id, policy_id, gateway, expectAllInUse } = await applying({
    appgwApplyOutcome: "failed",
  });
  const { errors } = await parts({ [ROUTE]: route("a"), [CHECK]: { pool_id }, [ATTACHMENT]: { policy_id } }).run(
    "apply",
  );
  expect(errors).toEqual(Array(3).fill(expect.stringMatching(/^The new .* is not in use: .*refused.*deleted again/s)));
  expect(tf.instances()).toEqual({});
  expect([...(await mock.objects("appgwRoutes")), ...(await mock.objects("appgwHealthChecks"))]).toEqual([]);
  expect((await gateway()).wafPolicyId).toBeUndefined();
  await mock.set({ appgwApplyOutcome: "applied" });
  await tf.apply();
  await expectAllInUse();
});

test.each(["it cannot be deleted again", "Terraform is interrupted"])(
  "a new part stays in state, untainted, if %s",
  async (what) => {
    const { tf, mock, parts, route, expectAllInUse } = await applying({ appgwApplyOutcome: "failed" });
    if (what.includes("interrupted")) mock.when({ ...SENDS, afterEffect: true }, () => tf.interrupt());
    else await mock.fault({ method: "DELETE", kind: "status", status: 403 });
    expect((await parts({ [ROUTE]: route("a") }).run("apply")).text).toContain("The route is stored, and is in state");
    expect(tf.instances()[ROUTE].status).toBeUndefined();
    await mock.set({ appgwApplyOutcome: "applied" });
    expect((await tf.apply()).actions).toEqual({ [ROUTE]: "update" });
    await expectAllInUse();
  },
);

test("a refused update fails every apply until it is in use", async () => {
  const { tf, mock, parts, expectAllInUse } = await applying();
  await parts({ [POOL]: { name: "it" } }).apply();
  await mock.set({ appgwApplyOutcome: "failed" });
  parts({ [POOL]: { name: "it", algorithm: "source_ip" } });
  for (const _ of [1, 2])
    expect(await tf.fails("apply")).toContain('The change to the backend pool "it" is not in use');
  expect(tf.attributes(POOL).algorithm).toBe("source_ip");
  await mock.set({ appgwApplyOutcome: "applied" });
  await tf.apply();
  await expectAllInUse();
});

test.each([
  ["refused", "finished"],
  ["killed", "finished"],
  ["refused", "taken back"],
])("a removal that was %s is %s by the next run", async (how, then) => {
  const { tf, mock, parts, route, gateway, expectAllInUse } = await applying();
  await parts({ [ROUTE]: route("a") }).apply();
  if (how === "killed") mock.when({ method: "DELETE", afterEffect: true }, () => tf.kill());
  else await mock.set({ appgwApplyOutcome: "failed" });
  expect((await parts({}).run("apply")).ok).toBe(false);
  expect((await gateway()).serving.routes).toEqual(["a"]);

  await mock.set({ appgwApplyOutcome: "applied" });
  await parts(then === "finished" ? {} : { [ROUTE]: route("a") }).apply();
  expect((await gateway()).serving.routes).toEqual(then === "finished" ? [] : ["a"]);
  await expectAllInUse();
});

test("a removal whose resource has left the state is put in use by one of the other parts", async () => {
  const { tf, mock, parts, route, gateway, expectAllInUse } = await applying();
  const others = { [POOL]: { name: "it" }, [`${ROUTE}b`]: route("b") };
  await parts({ ...others, [ROUTE]: route("a") }).apply();
  await mock.remove("appgwRoutes", tf.attributes(ROUTE).id);
  tf.forget(ROUTE);
  const { actions, warnings } = await parts(others).apply();
  expect(Object.values(actions)).toEqual(["update"]);
  expect(warnings).toEqual([expect.stringContaining('"seeded" has changes that are not in use')]);
  expect((await gateway()).serving.routes).toEqual(["b"]);
  await expectAllInUse();
});

test("a gateway in state catches up by itself, and does not stop the fix for a configuration that it refuses", async () => {
  const { tf, mock } = await applying();
  const gateway_id = ref(`${GATEWAY}.id`);
  const own = { provider, [GATEWAY]: { name: "own", flavor_id: "agw.co1.small", ...(await seedNetwork(mock)) } };
  const pool = (algorithm) => tf.configure({ ...own, [POOL]: { gateway_id, name: "it", algorithm } });
  await pool("round_robin").apply();
  const gatewayId = tf.attributes(GATEWAY).id;
  await mock.seed("appgwListeners", { gatewayId, name: "elsewhere" });
  expect((await tf.apply()).actions).toEqual({ [GATEWAY]: "update" });
  expect((await mock.object("applicationGateways", gatewayId)).serving.listeners).toEqual(["elsewhere"]);

  await mock.seed("appgwListeners", { gatewayId, name: "refused", port: 81 });
  await mock.set({ appgwApplyOutcome: "failed" });
  mock.when({ method: "PATCH", path: "/backend-pools/" }, () => mock.set({ appgwApplyOutcome: "applied" }));
  expect((await pool("source_ip").apply()).text).toContain("Earlier changes to the application gateway");
  await tf.expectEmptyPlan();
});

test("a publication is in use when it is done, even on a gateway that never had a config apply", async () => {
  const { tf, mock, parts, vpc_id, subnet_id } = await applying();
  const gatewayId = (await mock.seed("applicationGateways", { vpcId: vpc_id, subnetId: subnet_id })).id;
  const policy_id = (await mock.seed("appgwWafPolicies", { gatewayId })).id;
  const waf = (path, more) =>
    parts(
      {
        [RULE]: { policy_id, rule_key: "k", kind: "builder", builder_json: denying(path) },
        [PUBLICATION]: { policy_id, rule_revisions: { k: ref(`${RULE}.revision`) } },
        ...more,
      },
      gatewayId,
    );
  await waf("/a").apply();
  const attached = { [ATTACHMENT]: { policy_id } };
  await waf("/a", attached).apply();
  await mock.set({ appgwApplyOutcome: "failed" });
  expect(await waf("/b", attached).fails("apply")).toContain("is not in use");
  await mock.set({ appgwApplyOutcome: "applied" });
  await tf.apply();
  expect((await mock.object("applicationGateways", gatewayId)).serving.wafVersion).toBe(2);
  await tf.expectEmptyPlan();
});

test("a detach waits for the config apply that is under way", async () => {
  const { tf, call, part, parts, gateway } = await applying();
  await parts({ [POLICY]: { name: "it" }, [ATTACHMENT]: { policy_id: ref(`${POLICY}.id`) } }).apply();
  await part("appgwListeners", { name: "elsewhere", port: 81 });
  await call("POST", "/config/apply");
  await tf.destroy();
  expect((await gateway()).wafPolicyId).toBeUndefined();
});

test("a broken gateway fails a removal at once, and the error says how to go on", async () => {
  const { tf, mock, parts, route, gateway_id } = await applying();
  await parts({ [ROUTE]: route("a") }).apply();
  await mock.patch("applicationGateways", gateway_id, { status: "error" });
  expect(await tf.fails("destroy")).toMatch(/is error.*apply_gateway_changes = false/s);
  await tf.configure({}).destroy();
  expect(tf.instances()).toEqual({});
});

test("a refusal that quotes secrets reaches none of the resources that waited", async () => {
  const { tf, mock, parts, route } = await applying({ appgwApplyOutcome: "failed", appgwQuotesSecrets: true });
  parts({ [ROUTE]: route("a", { request_headers_set: { "X-Token": "hush-hush" } }), [POOL]: { name: "it" } });
  const text = await tf.fails("apply");
  expect(text.match(/refused the configuration/g)).toHaveLength(2);
  for (const secret of ["hush-hush", mock.apiKey]) expect(text).not.toContain(secret);
});

test("a create that turns out to have made nothing leaves state, although the gateway has unused changes", async () => {
  const { tf, mock, parts, route, sleep, listener_id, pool_id, expectAllInUse } = await applying();
  await mock.seed("appgwRoutes", { listenerId: listener_id, backendPoolId: pool_id, name: "theirs" });
  await mock.fault(
    { method: "POST", path: "/routes$", kind: "hang" },
    { method: "GET", path: "/routes$", kind: "status", status: 403, times: "always" },
  );
  await parts({ [ROUTE]: route("it") }).fails("apply");
  expect(tf.attributes(ROUTE).id).toBe("operation:");
  await mock.heal();
  await sleep(60_000);
  await tf.apply({ refreshOnly: true });
  expect(tf.instances()).toEqual({});
  await tf.apply();
  await expectAllInUse();
});

test("importing a part that a killed run left also puts it in use", async () => {
  const { tf, mock, parts, route, gateway, gateway_id, listener_id, expectAllInUse } = await applying();
  mock.when({ method: "POST", path: "/routes$", afterEffect: true }, tf.kill);
  await parts({ [ROUTE]: route("it") }).run("apply");
  const [{ id }] = await mock.objects("appgwRoutes");
  await tf.apply({ import: { [ROUTE]: `${gateway_id}/${listener_id}/${id}` } });
  expect((await gateway()).serving.routes).toEqual(["it"]);
  await expectAllInUse();
});
