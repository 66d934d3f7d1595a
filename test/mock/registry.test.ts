import { expect, test } from "vitest";
import { session } from "./session";

async function withRegistry(settings = {}) {
  const mock = await session(settings);
  await mock.seed("containerRegistries");
  return { ...mock, reason: async (...request) => (await mock.api(...request)).body.details.reason };
}

test("nothing works until the registry is enabled, which happens once", async () => {
  const { api, get, set } = await session();
  expect(await get("/registry/settings")).toEqual({ enabled: false, endpoint: expect.any(String) });
  expect((await get("/registry/caches")).details.reason).toBe("REGISTRY_NOT_ENABLED");
  expect(await api("POST", "/registry/settings")).toMatchObject({ status: 201, body: { enabled: true, tags: {} } });
  expect((await api("POST", "/registry/settings")).body.details.reason).toBe("REGISTRY_ALREADY_ENABLED");
  await set({ registryTagsUnavailable: true });
  expect(await get("/registry/settings")).toMatchObject({ tags: null, tagsUnavailable: true });
});

test("a cache is named in the query, one for each upstream", async () => {
  const { answer, reason, get } = await withRegistry({ quota: { registryCaches: 1 } });
  expect(await reason("POST", "/registry/caches", { upstream: "nope" })).toBe("UPSTREAM_NOT_PERMITTED");
  expect(await reason("POST", "/registry/caches", { upstream: "dockerhub" })).toBe("UPSTREAM_CREDENTIALS_REQUIRED");
  expect(await answer("POST", "/registry/caches", { upstream: "ghcr" })).toBe("201");
  expect(await reason("POST", "/registry/caches", { upstream: "ghcr" })).toBe("CACHE_ALREADY_EXISTS");
  expect(await answer("POST", "/registry/caches", { upstream: "quay" })).toBe("403 quota_exceeded");
  expect(await answer("PATCH", "/registry/caches?upstream=ghcr", { tags: { a: "1" } })).toBe("200");
  expect(await get("/registry/caches")).toMatchObject({ data: [{ tags: { a: "1" } }], totalCount: 1, limit: 1 });
  expect(await answer("DELETE", "/registry/caches?upstream=ghcr")).toBe("204");
  expect(await answer("DELETE", "/registry/caches?upstream=ghcr")).toBe("404 not_found");
});

test("a credential has a 64-bit integer ID, and shows its secret once", async () => {
  const { api, base, headers, control } = await withRegistry({ registryLargeCredentialIds: true });
  const { body } = await api("POST", "/registry/credentials", { name: "ci", capability: "push" });
  const [{ id, secret }] = await control("GET", "/objects/registryCredentials");
  expect([body.secret, Number.isSafeInteger(body.id)]).toEqual([secret, false]);
  const text = await (await fetch(`${base}/registry/credentials/${id}`, { headers })).text();
  expect(text).toContain(`"id":${id},`);
  expect(text).not.toContain(secret);
});

test("a PUT replaces the whole retention policy, even an unrecognized one", async () => {
  const { answer, get, reason, control } = await withRegistry();
  const path = "/registry/retention";
  expect([await get(path), await answer("DELETE", path)]).toEqual([{ configured: false }, "204"]);
  expect(await answer("PUT", path, {})).toBe("400 VALIDATION_ERROR");
  expect(await answer("PUT", path, { keepLastTagged: 5 })).toBe("200");
  await control("PATCH", "/objects/registryRetentions/only", { unrecognized: true });
  expect(await reason("GET", path)).toBe("RETENTION_POLICY_UNRECOGNIZED");
  await answer("PUT", path, { deleteUntaggedAfterDays: 7 });
  expect(await get(path)).toEqual({ configured: true, deleteUntaggedAfterDays: 7 });
});

test("artifacts come in numbered pages, whose size is echoed", async () => {
  const { seed, get, answer } = await withRegistry({ pageSize: 2 });
  await seed("registryRepositories");
  await seed("registryArtifacts", { repository: "team/app", count: 3 });
  expect((await get("/registry/repositories")).data).toMatchObject([{ name: "team/app", artifactCount: 3 }]);
  const page = await get("/registry/artifacts?repository=team%2Fapp&page=2&pageSize=100");
  expect(page).toMatchObject({ data: [{ tags: null }], page: 2, pageSize: 2 });
  expect(await answer("GET", "/registry/artifacts?repository=other")).toBe("404 not_found");
});
