import { expect, test } from "vitest";
import { send, session } from "./session";

const BAD = "400 VALIDATION_ERROR";
const UUID = "11111111-2222-4333-8444-555555555555";
const policyWith = (rule) => ({
  name: "p",
  document: { schemaVersion: "1", rules: [{ access: "allow", operations: ["network:*"], targets: ["*"], ...rule }] },
});

test("a key is shown once, takes no scopes, and only its tags change once it has expired", async () => {
  const { api, answer, get, seed } = await session();
  const create = (body) => answer("POST", "/api-keys", { name: "ci", ...body });
  expect(await create({ scopes: ["compute:read"] })).toBe("400 API_KEY_SCOPES_RETIRED");
  expect(await create({ expiresAt: "2030-01-01" })).toBe(BAD);
  expect(await create({ expiresAt: "2999-01-01T00:00:00Z" })).toBe("400 API_KEY_LIFETIME_EXCEEDS_MAX");
  const { body } = await api("POST", "/api-keys", { name: "ci", expiresAt: "2020-01-01T01:00:00+01:00" });
  expect(body).toMatchObject({
    key: expect.stringMatching(/^fmk_/),
    apiKey: { status: "expired", expiresAt: "2020-01-01T00:00:00Z" },
  });
  const path = `/api-keys/${body.apiKey.id}`;
  expect(await get(`/v1${path}`)).toEqual(body.apiKey);
  expect(await answer("PATCH", path, { name: "new" })).toBe("409 invalid_state");
  expect(await answer("PATCH", path, { tags: {} })).toBe("200");

  const old = `/api-keys/${(await seed("apiKeys", { scopes: ["compute:read"] })).id}`;
  expect((await api("PATCH", old, { name: "new" })).body.scopes).toEqual(["compute:read"]);
  expect((await api("PATCH", old, { scopes: [] })).body.scopes).toBeUndefined();
});

test("only a signed-in user writes a policy", async () => {
  const { answer, control, base } = await session();
  expect(await answer("POST", "/iam/policies", policyWith({}))).toBe("403 FORBIDDEN");
  const Authorization = `Bearer ${(await control("POST", "/logins")).access_token}`;
  expect((await send(`${base}/iam/policies`, "POST", policyWith({}), { Authorization })).status).toBe(201);
});

test("a document is checked and rewritten, and tags alone keep the version", async () => {
  const { api, answer } = await session({ policiesNeedLogin: false });
  for (const rule of [{ operations: ["nope:read"] }, { targets: ["frn:network:sweden:*:vpcs/*"] }, { access: "" }]) {
    expect(await answer("POST", "/iam/policies", policyWith(rule))).toBe(BAD);
  }
  const targets = [`frn:network:*:*:vpcs/${UUID}`, `frn:network:*:*:other/${UUID}`];
  const { body } = await api("POST", "/iam/policies", policyWith({ targets, constraints: {} }));
  const rewritten = ["frn:network:*:*:vpcs/vpc_37EWfXHPPeDwCqkCAyqKNk", targets[1]];
  expect(body.document).toEqual(policyWith({ name: "", targets: rewritten }).document);
  expect((await api("PATCH", `/iam/policies/${body.id}`, { tags: { a: "1" } })).body.version).toBe(1);
  expect((await api("PATCH", `/iam/policies/${body.id}`, { name: "q" })).body.version).toBe(2);
});

test("an attachment holds its policy, and a binding's last one goes only with the binding", async () => {
  const { answer, get, seed, stack } = await session({ policiesNeedLogin: false });
  const { vpc, subnet } = await stack();
  const cluster = await seed("kubernetesClusters", { vpcId: vpc.id, subnetId: subnet.id });
  const binding = await seed("workloadIdentityBindings", { clusterId: cluster.id });
  const policy = `/iam/policies/${(await seed("iamPolicies")).id}`;
  const path = `${policy}/attachments`;
  const toBinding = { attacheeType: "workload_identity", attacheeId: binding.id };
  const toKey = { attacheeType: "api_key", attacheeId: (await seed("apiKeys")).id };
  for (const attachee of [toBinding, toKey, toKey]) expect(await answer("POST", path, attachee)).toBe("204");
  expect((await get(`${path}?${new URLSearchParams(toKey)}`)).attachments).toMatchObject([toKey]);
  expect(await answer("DELETE", `${path}?${new URLSearchParams(toKey)}`)).toBe("204");
  expect(await answer("DELETE", `${path}?${new URLSearchParams(toBinding)}`)).toMatch(/WOULD_HAVE_NO_GRANT/);
  expect(await answer("DELETE", policy)).toBe("409 conflict");
  expect(await answer("DELETE", `/workload-identity/bindings/${binding.id}`)).toBe("204");
  expect(await answer("DELETE", policy)).toBe("204");
});
