import { expect, test } from "vitest";
import { sampleCertificate } from "../../src/mock/services/appgw/sample-certificate";
import { session } from "./session";

const BAD = "400 INVALID_REQUEST";
const BUILDER = {
  phase: 1,
  conditions: [{ variable: "REQUEST_URI", selector: "", operator: "@contains", value: "/admin", negated: false }],
  action: { type: "deny", message: "no" },
};

async function withGateway(settings = {}) {
  const mock = await session(settings);
  const vpc = await mock.seed("vpcs");
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const request = {
    name: "edge",
    flavorId: "agw.co1.medium",
    vpcId: vpc.id,
    subnetId: subnet.id,
    publicIpMode: "allocated",
  };
  const { body } = await mock.api("POST", "/application-gateways", request);
  await mock.settle();
  const G = `/application-gateways/${body.gateway.id}`;
  async function add(path, fields) {
    const reply = await mock.api("POST", path, fields);
    expect(reply.status, JSON.stringify(reply.body)).toBe(202);
    return { ...reply.body, at: `${path}/${reply.body.id}` };
  }
  async function expectAnswers(method, path, base, rows) {
    for (const [change, verdict] of rows)
      expect(await mock.answer(method, path, { ...base, ...change }), JSON.stringify(change)).toBe(verdict);
  }
  return {
    ...mock,
    request,
    created: body,
    G,
    add,
    expectAnswers,
    pool: await add(`${G}/backend-pools`, { name: "web" }),
  };
}

test("a gateway gets its addresses once provisioned, and its delete is soft", async () => {
  const { created, request, G, get, operate, answer, set, pool, expectAnswers } = await withGateway();
  expect(created.gateway).toMatchObject({ status: "creating", configGeneration: 0, tags: {} });
  expect(created.gateway).not.toHaveProperty("publicIp");
  expect(await get(G)).toMatchObject({ status: "running", vpcCidr: "10.0.0.0/16", configGeneration: 1 });
  await expectAnswers("POST", "/application-gateways", request, [
    [{ flavorId: "agw.gp1.large" }, BAD],
    [{ publicIpMode: "selected" }, BAD],
    [{ version: "1.0" }, BAD],
  ]);
  expect((await get("/application-gateways/catalog/flavors")).flavors).toHaveLength(5);
  await operate("DELETE", G);
  expect(await get(G)).toMatchObject({ status: "deleted" });
  expect(await answer("GET", pool.at)).toBe("404 not_found");
  expect((await get("/public-ips")).publicIps).toEqual([]);
  await set({ appgwEntitled: false });
  expect(await answer("GET", G)).toBe("403 feature_not_enabled");
});

test("listeners and routes are checked against their protocol, ports and pool", async () => {
  const { G, pool, add, get, set, answer, expectAnswers } = await withGateway();
  const tcp = { protocol: "tcp", backendPoolId: (await add(`${G}/backend-pools`, { name: "raw" })).id };
  const listener = await add(`${G}/listeners`, { name: "http", protocol: "http", port: 80 });
  expect(listener).toMatchObject({ portRangeEnd: null, tlsMinVersion: "1.2", geoBlockMode: "off" });
  const route = await add(`${listener.at}/routes`, {
    name: "a",
    backendPoolId: pool.id,
    requestHeadersSet: { A: "1" },
  });
  expect(route).toMatchObject({ priority: 10, path: "/", requestHeadersSetNames: ["A"] });
  await set({ appgwHeaderValues: true });
  expect((await get(route.at)).requestHeadersSet).toEqual({ A: "1" });
  await expectAnswers("POST", `${G}/listeners`, { name: "b", protocol: "http", port: 100 }, [
    [{ port: 80 }, "409 LISTENER_PORT_IN_USE"],
    [{ maxConnections: 100_000 }, "409 FLAVOR_LIMIT_EXCEEDED"],
    [{ geoBlockMode: "deny" }, BAD],
    [{ ...tcp, port: 8990, portRangeEnd: 9010 }, BAD],
    [{ ...tcp, portRangeEnd: 612 }, BAD],
    [{ ...tcp, backendPoolId: pool.id }, BAD],
    [{ ...tcp, portRangeEnd: 611 }, "202"],
  ]);
  await expectAnswers("POST", `${listener.at}/routes`, { name: "b", backendPoolId: pool.id }, [
    [{ pathMatchType: "regex", path: "(?=a)" }, BAD],
    [{ pathMatchType: "regex", path: "(?i)a" }, "202"],
    [{ responseHeadersSet: { "A#": "1" } }, BAD],
    [{ backendPoolId: tcp.backendPoolId }, BAD],
  ]);
  expect(await answer("PATCH", route.at, { name: "c" })).toBe(BAD);
  expect(await answer("DELETE", pool.at)).toBe("409 BACKEND_POOL_IN_USE");
});

test("a pool and its health check are validated together, and tags do not raise the generation", async () => {
  const { G, pool, get, api, expectAnswers } = await withGateway();
  expect((await api("PATCH", pool.at, { tags: { a: "1" } })).body.updatedAt).not.toBe(pool.updatedAt);
  expect((await get(G)).configGeneration).toBe(1);
  await expectAnswers("PATCH", pool.at, {}, [
    [{ sessionAffinity: "cookie" }, BAD],
    [{ tlsServerName: null }, BAD],
    [{ proxyProtocol: true }, "202"],
  ]);
  await expectAnswers("PUT", `${pool.at}/health-check`, { protocol: "tcp", proxyProtocol: true }, [
    [{ path: "/" }, BAD],
    [{ timeoutSeconds: 10 }, BAD],
    [{}, "202"],
  ]);
  expect(await get(`${pool.at}/health-check`)).toMatchObject({ path: "/", expectedStatus: "200-299", port: null });
  await expectAnswers("PATCH", pool.at, {}, [[{ proxyProtocol: false }, BAD]]);
});

test("backends on one port share an authorization, which is one rule of the group", async () => {
  const { G, pool, add, api, get, seed, answer } = await withGateway();
  const group = await seed("securityGroups", { name: "web" });
  const ingress = async () => ((await get(`/security-groups/${group.id}`)).rules ?? []).filter((it) => it.portRangeMin);
  expect(await answer("POST", `${pool.at}/backends`, { address: "192.0.2.1", port: 80 })).toBe(BAD);
  const replies = [];
  for (const address of ["10.0.1.8", "10.0.1.9"]) {
    const backend = await add(`${pool.at}/backends`, { address, port: 80 });
    replies.push((await api("POST", `${backend.at}/authorize`, { securityGroupId: group.id })).body);
    await api("DELETE", backend.at);
  }
  expect(replies[1]).toEqual({ ...replies[0], adopted: true });
  expect((await get(`${G}/authorizations`)).items).toEqual([replies[0]]);
  expect(await ingress()).toHaveLength(1);
  await api("DELETE", `${G}/authorizations/${replies[0].id}`);
  expect(await ingress()).toEqual([]);
});

test("a certificate needs its own key, and stays while a listener uses it", async () => {
  const { G, add, control, answer } = await withGateway();
  const sample = () => control("POST", "/appgw/sample-certificate", { host: "a.example" });
  const pair = { name: "a", ...(await sample()) };
  expect(await answer("POST", `${G}/certificates`, { ...pair, chainPem: (await sample()).chainPem })).toBe(BAD);
  const certificate = await add(`${G}/certificates`, pair);
  expect(certificate).toMatchObject({ commonName: "a.example", sans: ["a.example"], notAfter: "2049-01-01T00:00:00Z" });
  await add(`${G}/listeners`, { name: "tls", protocol: "https", port: 443, defaultCertificateId: certificate.id });
  expect(await answer("DELETE", certificate.at)).toBe("409 resource_in_use");
});

test("one config apply runs at a time, and a failed one leaves the old revision", async () => {
  const { G, api, get, answer, arm, settle, set, add } = await withGateway();
  await arm({ kind: "holdOperation", method: "POST", path: "/config/apply$" });
  expect((await api("POST", `${G}/config/apply`)).body).toMatchObject({ revision: 1 });
  expect(await answer("POST", `${G}/config/apply`)).toBe("409 CONFIG_APPLY_IN_FLIGHT");
  await settle();
  expect(await get(G)).toMatchObject({ configStatus: "applied", configRevision: 1 });
  await add(`${G}/backend-pools`, { name: "more" });
  await set({ appgwApplyOutcome: "failed" });
  await api("POST", `${G}/config/apply`);
  expect(await get(G)).toMatchObject({ configStatus: "failed", configRevision: 1, configGeneration: 2 });
});

test("a draft is published only after a dry run of the same content", async () => {
  const { G, add, api, get, answer, expectAnswers } = await withGateway();
  const { at: P } = await add(`${G}/waf-policies`, { name: "main" });
  const rule = { ruleKey: "admin", kind: "builder", builder: BUILDER };
  const { body } = await api("PUT", `${P}/rules/admin`, rule);
  expect(body).toMatchObject({ secRuleId: 4_000_000, revision: 1, owner: "tenant" });
  expect(body.builder.conditions).toEqual([{ variable: "REQUEST_URI", operator: "@contains", value: "/admin" }]);
  await expectAnswers("PUT", `${P}/rules/other`, { ...rule, ruleKey: "other" }, [
    [{ ordinal: body.ordinal }, "409 conflict"],
    [{ raw: "SecRule" }, BAD],
    [{ ruleKey: "admin" }, BAD],
  ]);
  expect(await answer("DELETE", `${P}/rules/platform-baseline`)).toBe("403 forbidden");
  await expectAnswers("PUT", `${P}/exclusions/x`, { ruleKey: "x", variable: "ARGS" }, [
    [{}, BAD],
    [{ targetTag: "sqli" }, "200"],
  ]);
  await api("POST", `${P}/dry-runs`);
  expect((await get(`${P}/dry-runs`)).dryRuns[0].status).toBe("pending");
  expect(await answer("POST", `${P}/publish`)).toBe("409 WAF_DRAFT_CHANGED");
  await api("POST", `${G}/config/apply`);
  expect(await answer("POST", `${P}/publish`)).toBe("202");
  await api("PUT", `${P}/rules/admin`, rule);
  expect(await answer("POST", `${P}/publish`)).toBe("204");
  await api("PATCH", P, { mode: "block" });
  expect((await get(`${P}/draft`)).version.hasUnpublishedChanges).toBe(true);
  expect((await get(`${P}/versions/active`)).version).toMatchObject({ version: 1, effectiveMode: "detect" });
});

test("a policy attaches where its scope fits, and a detach can name it", async () => {
  const { G, add, get, answer, expectAnswers } = await withGateway();
  const main = await add(`${G}/waf-policies`, { name: "main", mode: "block" });
  const overlay = await add(`${G}/waf-policies`, { name: "extra", scope: "overlay" });
  expect(await answer("PATCH", overlay.at, { paranoiaLevel: 2 })).toBe(BAD);
  await expectAnswers("PUT", `${G}/waf-policy`, {}, [
    [{ policyId: overlay.id }, BAD],
    [{ wafPolicyId: main.id }, BAD],
    [{ policyId: main.id }, "202"],
  ]);
  expect(await get(overlay.at)).toMatchObject({ mode: "inherit", effectiveMode: "block" });
  expect(await answer("DELETE", main.at)).toBe("409 resource_in_use");
  expect(await answer("DELETE", `${G}/waf-policy?policyId=`)).toBe(BAD);
  expect(await answer("DELETE", `${G}/waf-policy?policyId=${overlay.id}`)).toBe("409 WAF_POLICY_NOT_ATTACHED");
  expect(await answer("DELETE", `${G}/waf-policy?policyId=${main.id}`)).toBe("204");
});

test("an operator needs its @ and must be known, and an exclusion's pattern must compile", async () => {
  const { G, add, answer } = await withGateway();
  const { at } = await add(`${G}/waf-policies`, { name: "main" });
  const put = (operator) => {
    const builder = { ...BUILDER, conditions: [{ ...BUILDER.conditions[0], operator }] };
    return answer("PUT", `${at}/rules/admin`, { ruleKey: "admin", kind: "builder", builder });
  };
  expect([await put("contains"), await put("@contain"), await put("@ipMatch")]).toEqual([BAD, BAD, "200"]);
  const exclusion = { ruleKey: "a", variable: "ARGS", targetTag: "sqli" };
  expect(await answer("PUT", `${at}/exclusions/a`, { ...exclusion, pathPattern: "*.php" })).toBe(BAD);
  expect(await answer("PUT", `${at}/exclusions/a`, { ...exclusion, pathPattern: "^/a" })).toBe("200");
});

test("a dry run may have completed when its POST answers", async () => {
  const { G, add, api } = await withGateway({ appgwDryRunAtOnce: true });
  const { at } = await add(`${G}/waf-policies`, { name: "main" });
  await api("POST", `${G}/config/apply`);
  expect((await api("POST", `${at}/dry-runs`)).body.status).toBe("completed");
});

test("a pool behind a port range and a single port is accepted, and then no config apply works", async () => {
  const { G, add, api, get, pool } = await withGateway();
  const tcp = { protocol: "tcp", backendPoolId: pool.id };
  const applied = () => api("POST", `${G}/config/apply`).then(() => get(G));
  await add(`${G}/listeners`, { ...tcp, name: "range", port: 2000, portRangeEnd: 2010 });
  const single = await add(`${G}/listeners`, { ...tcp, name: "single", port: 3000 });
  expect(await applied()).toMatchObject({ configStatus: "failed", configDetail: expect.stringContaining("range") });
  await api("DELETE", single.at);
  expect((await applied()).configStatus).toBe("applied");
});

test("a chain is refused if a certificate is cut short, unrelated or expired", async () => {
  const { G, expectAnswers } = await withGateway();
  const issuer = sampleCertificate("ca");
  const good = sampleCertificate("www.example.com", { issuer });
  const leaf = good.chainPem.replace(issuer.chainPem, "");
  await expectAnswers("POST", `${G}/certificates`, { name: "site", ...good }, [
    [{}, "202"],
    [{ chainPem: good.chainPem.slice(0, -100) }, BAD],
    [{ chainPem: leaf + issuer.chainPem.replace(/\n.{64}/, "") }, BAD],
    [{ chainPem: leaf + sampleCertificate("ca").chainPem }, BAD],
    [sampleCertificate("www.example.com", { issuer: sampleCertificate("ca", { expired: true }) }), BAD],
  ]);
});

test("a country must exist, and a route's pattern must be RE2", async () => {
  const { G, add, pool, expectAnswers } = await withGateway();
  const http = { name: "web", protocol: "http", port: 80, geoBlockMode: "deny" };
  const countries = ["UK", "XX", "se"].map((code) => [{ geoCountries: [code] }, BAD]);
  await expectAnswers("POST", `${G}/listeners`, http, countries);
  const { at } = await add(`${G}/listeners`, { ...http, geoCountries: ["GB", "SE"] });
  const patterns = ["[z-a]", "(?=a)", "(a)\\1", "a**", "("].map((path) => [{ path }, BAD]);
  const route = { name: "all", backendPoolId: pool.id, pathMatchType: "regex" };
  await expectAnswers("POST", `${at}/routes`, route, [...patterns, [{ path: "(?i)^/a" }, "202"]]);
});

test("a failed config apply can quote the API key and the routes' headers", async () => {
  const { G, add, api, get, pool, mock } = await withGateway({ appgwApplyOutcome: "failed", appgwQuotesSecrets: true });
  const { at } = await add(`${G}/listeners`, { name: "web", protocol: "http", port: 80 });
  await add(`${at}/routes`, { name: "all", backendPoolId: pool.id, requestHeadersSet: { "X-Token": "hunter2" } });
  await api("POST", `${G}/config/apply`);
  expect((await get(G)).configDetail).toMatch(new RegExp(`${mock.apiKey}.*hunter2`, "s"));
});
