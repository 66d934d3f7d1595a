import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { session } from "./session";

test("default tags are replaced whole, and reach new objects after a delay", async () => {
  const { api, answer, get, seed, settle, control } = await session({ defaultTagsDelay: 30_000 });
  for (const body of [{}, { tags: { a: null } }, { tags: {}, more: 1 }, { tags: { acl: "x" } }])
    expect(await answer("PUT", "/default-tags", body)).toBe("400 nested INVALID_INPUT");
  await api("PUT", "/default-tags", { tags: { old: "1" } });
  await api("PUT", "/default-tags", { tags: { team: "a" } });
  expect(await get("/default-tags")).toEqual({ tags: { team: "a" } });
  expect(await seed("publicIps")).not.toHaveProperty("tags");
  await settle();
  expect((await seed("publicIps")).tags).toEqual({ team: "a" });
  await api("PUT", "/default-tags", { tags: {} });
  expect(await get("/default-tags")).toEqual({ tags: {} });
  expect(await control("GET", "/objects/tenantDefaultTags")).toEqual([]);
});

test("a run adds missing keys, changes no value, and runs alone", async () => {
  const { api, get, seed, operate, arm } = await session();
  const ip = await seed("publicIps", { tags: { team: "own" } });
  const full = await seed("dnsZones", { tags: Object.fromEntries([...Array(32).keys()].map((key) => [key, ""])) });
  await api("PUT", "/default-tags", { tags: { team: "a", env: "b" } });
  const { result, resourceType } = await operate("POST", "/default-tags/apply");
  expect([resourceType, result.summary.updated]).toEqual(["tenant_default_tags", 1]);
  expect(result.skipped).toContainEqual(expect.objectContaining({ resourceId: full.id, reason: "tag_budget" }));
  expect((await get(`/public-ips/${ip.id}`)).tags).toEqual({ team: "own", env: "b" });
  await arm({ kind: "holdOperation" });
  const { operationId } = await operate("POST", "/default-tags/apply");
  expect((await api("POST", "/default-tags/apply")).body).toMatchObject({ code: "APPLY_IN_PROGRESS", operationId });
});

test("tag colors belong to an organization, are unique, and sort with the null value first", async () => {
  const { api, answer, get, seed } = await session();
  const path = `/v1/organizations/${(await get("/tag-colors")).organizationId}/tag-colors`;
  const rule = { key: "env", value: "", color: "#AAbb00" };
  const { body: first } = await api("POST", path, rule);
  await api("POST", path, { ...rule, value: null });
  expect((await get(path)).rules.map(({ value }) => value)).toEqual([null, ""]);
  expect((await api("POST", path, rule)).body.error.details).toEqual({ ruleId: first.id });
  expect(await answer("PUT", `${path}/${first.id}`, { ...rule, value: null })).toBe("409 nested TAG_COLOR_RULE_EXISTS");
  expect(await answer("POST", path, { ...rule, more: 1 })).toBe("400 nested INVALID_INPUT");
  const foreign = "/v1/organizations/44444444-0000-4000-8000-000000000002/tag-colors";
  expect(await answer("GET", foreign)).toBe("403 nested PERMISSION_DENIED");
  expect(await answer("DELETE", `${path}/${first.id}`)).toBe("204");
  expect(await answer("GET", `${path}/${first.id}`)).toBe("404 NOT_FOUND");
  for (let index = 1; index < 200; index++) await seed("tagColors", { key: `key-${index}` });
  expect(await answer("POST", path, rule)).toBe("409 nested TAG_COLOR_RULE_LIMIT_REACHED");
}, 30_000);

test("quotas count what the tenant has", async () => {
  const { get, seed } = await session({ quota: { volumes: 3 } });
  await seed("volumes");
  const { report } = await get("/quotas-report");
  expect(report.quotas).toContainEqual({ resourceType: "volume", limit: 3, used: 1, unit: "count" });
  expect(await get("/quotas/usage")).toEqual({ images: 0, imageStorageGb: 0 });
});

test("the CA bundle holds a self-signed root, once one is published", async () => {
  const { get, set, answer } = await session();
  const { pem, certificates } = await get("/v1/pki/ca-bundle");
  const root = new X509Certificate(pem);
  expect([root.ca, root.verify(root.publicKey)]).toEqual([true, true]);
  expect(certificates).toMatchObject([{ subject: "CN=Mock Root 1,O=Mock\\, for tests,C=SE" }]);
  await set({ caBundle: "unavailable" });
  expect(await answer("GET", "/v1/pki/ca-bundle")).toBe("503 CA_BUNDLE_UNAVAILABLE");
});
