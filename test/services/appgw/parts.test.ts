import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { denying, throwawayCertificate } from "./set-up";
import { withGateway } from "./world";

const GATEWAY = "frostmoln_application_gateway.it";
const [LISTENER, ROUTE, POOL, BACKEND, CHECK, CERTIFICATE] = [
  "listener",
  "route",
  "backend_pool",
  "backend",
  "health_check",
  "certificate",
].map((type) => `frostmoln_appgw_${type}.it`);

test("a new flavor warns that the allocated address is lost, and one that is not on offer fails the plan", async () => {
  const { tf, vpc_id, subnet_id } = await withGateway();
  const gateway = (flavor_id) => tf.configure({ [GATEWAY]: { name: "it", flavor_id, vpc_id, subnet_id } });
  await gateway("agw.co1.small").apply();
  const address = tf.attributes(GATEWAY).public_ip;
  expect((await gateway("agw.co1.large").plan()).text).toContain(`That loses its public address ${address}`);
  expect(await gateway("agw.co1.lage").fails("plan")).toContain('Did you mean "agw.co1.large"');
});

test("a refresh warns of stored changes, and takes deletedAt for gone", async () => {
  const { tf, mock, vpc_id, subnet_id } = await withGateway();
  await tf.configure({ [GATEWAY]: { name: "it", flavor_id: "agw.co1.small", vpc_id, subnet_id } }).apply();
  const { id, config_revision } = tf.attributes(GATEWAY);
  expect([config_revision, (await tf.plan()).text]).toEqual([null, ""]);
  await mock.seed("appgwListeners", { gatewayId: id });
  expect((await tf.plan()).text).toContain("has changes that are not in use");
  await mock.patch("applicationGateways", id, { deletedAt: "2026-01-01T00:00:00Z" });
  expect((await tf.plan()).actions).toEqual({ [GATEWAY]: "create" });
});

test("a gateway is looked up by a name that only apply knows, and its ID is unknown until then", async () => {
  const { tf, vpc_id, subnet_id } = await withGateway();
  const data = "data.frostmoln_application_gateway.it";
  tf.configure({
    [GATEWAY]: { name: "it", flavor_id: "agw.co1.small", vpc_id, subnet_id },
    [data]: { name: ref(`${GATEWAY}.name`), depends_on: [GATEWAY] },
    [POOL]: { gateway_id: ref(`${data}.id`), name: "it" },
    "data.frostmoln_appgw_flavors.all": {},
  });
  await tf.apply();
  const { id } = tf.attributes(GATEWAY);
  expect(tf.attributes(data)).toMatchObject({ id, config_detail: null, waf_policy_id: null, tags: {} });
  expect(tf.attributes(POOL).gateway_id).toBe(id);
  expect(tf.attributes("data.frostmoln_appgw_flavors.all").flavors[0]).toMatchObject({
    active: true,
    max_listeners: 5,
  });
});

test("a new certificate warns that the listener's port closes, and does not advise create_before_destroy", async () => {
  const { parts } = await withGateway();
  const listener = { name: "it", protocol: "https", port: 443, default_certificate_id: ref(`${CERTIFICATE}.id`) };
  const site = () => parts({ [CERTIFICATE]: { name: "it", ...throwawayCertificate() }, [LISTENER]: listener });
  await site().apply();
  const { text, actions } = await site().apply();
  expect(actions).toEqual({ [CERTIFICATE]: "replace", [LISTENER]: "replace" });
  expect(text).toMatch(/default_certificate_id changes.*Port 443 closes at once/s);
  expect(text).not.toContain("create_before_destroy");
});

test("a replacement that the platform would refuse fails the plan", async () => {
  const { parts, pool_id, listener_id } = await withGateway();
  const valid = {
    [LISTENER]: { name: "it", protocol: "http", port: 81 },
    [BACKEND]: { pool_id, address: "10.0.1.20", port: 80 },
    [ROUTE]: { listener_id, backend_pool_id: pool_id, name: "it" },
  };
  await parts(valid).apply();
  for (const [address, change, message] of [
    [LISTENER, { max_connections: 200_000 }, "allows at most 40000"],
    [BACKEND, { address: "192.0.2.1" }, "outside the gateway's VPC"],
    [ROUTE, { backend_pool_id: listener_id }, "There is no backend pool"],
  ]) {
    expect(await parts({ ...valid, [address]: { ...valid[address], ...change } }).fails("plan")).toContain(message);
  }
});

test("a tcp listener has no TLS settings, and the parts work where the platform has no lists", async () => {
  const { tf, parts, pool_id } = await withGateway({ appgwChildLists: false, appgwBackendGet: false });
  await parts({
    [LISTENER]: { name: "it", protocol: "tcp", port: 5432, backend_pool_id: pool_id },
    [BACKEND]: { pool_id, address: "10.0.1.20", port: 5432 },
  }).apply();
  expect(tf.attributes(LISTENER)).toMatchObject({ tls_min_version: null, port_range_end: null, waf_policy_id: "" });
  await tf.expectEmptyPlan();
  await tf.destroy();
});

test("an imported certificate takes its chain and key from the configuration only if the leaf is the same", async () => {
  const { tf, mock, parts, part, gateway_id } = await withGateway();
  const { chain_pem, private_key_pem } = throwawayCertificate();
  const id = await part("appgwCertificates", { name: "it", chainPem: chain_pem, privateKeyPem: private_key_pem });
  const options = { import: { [CERTIFICATE]: `${gateway_id}/${id}` } };
  parts({ [CERTIFICATE]: { name: "it", ...throwawayCertificate() } });
  expect((await tf.plan(options)).actions).toEqual({ [CERTIFICATE]: "replace" });
  const own = { name: "it", chain_pem, private_key_pem_wo: private_key_pem, private_key_pem_wo_version: "1" };
  expect((await parts({ [CERTIFICATE]: own }).apply(options)).text).toContain("taken from the configuration");
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
  parts({ [CERTIFICATE]: { ...own, private_key_pem_wo_version: "2" } });
  expect((await tf.plan()).actions).toEqual({ [CERTIFICATE]: "replace" });
});

test.each([false, true])("an imported route with headers is kept (values shown: %s)", async (appgwHeaderValues) => {
  const { tf, mock, parts, gateway_id, listener_id, pool_id } = await withGateway({ appgwHeaderValues });
  const seed = {
    listenerId: listener_id,
    backendPoolId: pool_id,
    name: "it",
    requestHeadersSet: { "X-Token": "hush" },
  };
  const options = { import: { [ROUTE]: `${gateway_id}/${listener_id}/${(await mock.seed("appgwRoutes", seed)).id}` } };
  const route = (request_headers_set) =>
    parts({ [ROUTE]: { listener_id, backend_pool_id: pool_id, name: "it", request_headers_set } });
  expect((await route({ Other: "hush" }).plan(options)).actions).toEqual({ [ROUTE]: "replace" });
  const { text } = await route({ "X-Token": "hush" }).apply(options);
  expect([text.includes("taken on trust"), await mock.writes()]).toEqual([!appgwHeaderValues, []]);
  await tf.expectEmptyPlan();
  expect((await route({ "X-Token": "new" }).plan()).actions).toEqual({ [ROUTE]: "replace" });
});

test("turning proxy_protocol off on a pool and its check explains the order", async () => {
  const { mock, parts } = await withGateway();
  const both = (pool, check) =>
    parts({
      [POOL]: { name: "it", proxy_protocol: pool },
      [CHECK]: { pool_id: ref(`${POOL}.id`), port: 81, proxy_protocol: check },
    });
  await both(true, true).apply();
  await mock.forgetRequests();
  expect(await both(false, false).fails("apply")).toContain("Turn it off on the health check and apply");
  expect(await mock.writes()).toEqual([]);
  await both(true, false).apply();
  await both(false, false).apply();
});

test("removing both cookie lines fails the plan", async () => {
  const { tf, mock, parts } = await withGateway();
  await parts({ [POOL]: { name: "it", session_affinity: "cookie", session_cookie_name: "s" } }).apply();
  await mock.forgetRequests();
  expect(await parts({ [POOL]: { name: "it" } }).fails("plan")).toContain('session_affinity = "none"');
  await tf.fails("apply");
  expect(await mock.writes()).toEqual([]);
  await parts({ [POOL]: { name: "it", session_affinity: "none" } }).apply();
  await tf.expectEmptyPlan();
});

test("a check becomes tcp, is updated as such, and is really deleted", async () => {
  const { tf, mock, parts, pool_id } = await withGateway();
  await parts({ [CHECK]: { pool_id, path: "/up", port: 81 } }).apply();
  for (const change of [{}, { interval_seconds: 30 }]) {
    await parts({ [CHECK]: { pool_id, protocol: "tcp", ...change } }).apply();
    expect(tf.attributes(CHECK)).toMatchObject({ path: "/", port: null, ...change });
    await tf.expectEmptyPlan();
  }
  expect((await tf.destroy()).text).toContain("Removing the health check");
  expect(await mock.objects("appgwHealthChecks")).toEqual([]);
});

test("a create does not write over a health check, rule, exclusion or attachment", async () => {
  const { tf, mock, parts, part, call, pool_id, policy_id } = await withGateway();
  await mock.seed("appgwHealthChecks", { poolId: pool_id });
  const inDraft = { policyId: policy_id, name: "k" };
  await mock.seed("appgwWafRules", { ...inDraft, kind: "builder", builder: JSON.parse(denying("/theirs")) });
  await mock.seed("appgwWafExclusions", { ...inDraft, targetTag: "theirs" });
  await call("PUT", "/waf-policy", { policyId: await part("appgwWafPolicies", { name: "theirs" }) });
  await mock.forgetRequests();
  const text = await parts({
    [CHECK]: { pool_id, path: "/ours" },
    "frostmoln_appgw_waf_rule.it": { policy_id, rule_key: "k", kind: "builder", builder_json: denying("/ours") },
    "frostmoln_appgw_waf_exclusion.it": { policy_id, rule_key: "k", variable: "ARGS", target_tag: "ours" },
    "frostmoln_appgw_waf_policy_attachment.it": { policy_id },
  }).fails("apply");
  expect(text.match(/terraform import/g)).toHaveLength(4);
  expect([await mock.writes(), tf.instances()]).toEqual([[], {}]);
});
