import { expect, test } from "vitest";
import { session } from "./session";

const BAD = "400 VALIDATION_ERROR";

test("a bucket never returns to disabled versioning, and goes only when empty", async () => {
  const { api, answer, control } = await session();
  expect(await answer("POST", "/buckets", { name: "logs", versioning: "enabled" })).toBe(BAD);
  expect(await answer("POST", "/buckets", { name: "Logs" })).toBe(BAD);
  expect(await answer("POST", "/buckets", { name: "logs", versioning: true })).toBe("201");
  expect(await answer("POST", "/buckets", { name: "logs" })).toBe("409 conflict");
  expect((await api("PUT", "/buckets/logs", { versioning: "disabled" })).body.versioning).toBe("enabled");
  expect(await answer("PATCH", "/buckets/logs", {})).toBe("404 nested PATH_NOT_ROUTED");
  await control("PATCH", "/objects/buckets/logs", { objectCount: 1 });
  expect(await answer("DELETE", "/buckets/logs")).toBe("409 conflict");
});

test("a PUT replaces all rules, and one without rules deletes them", async () => {
  const { answer, get, seed, set } = await session();
  await seed("buckets", { name: "logs" });
  expect((await get("/buckets/logs/cors")).rules).toMatchObject([{ id: "portal" }]);
  expect(await answer("PUT", "/buckets/logs/cors", { rules: [] })).toBe("204");
  expect(await get("/buckets/logs/cors")).toEqual({ rules: [] });

  const [path, rule] = ["/buckets/logs/lifecycle", { id: "a", enabled: false, expirationDays: 1 }];
  for (const rules of [[rule, rule], [{ id: "a", enabled: true }], [{ ...rule, transitionDays: 1 }]]) {
    expect(await answer("PUT", path, { rules })).toBe(BAD);
  }
  expect(await answer("PUT", path, { rules: [rule] })).toBe("204");
  expect(await get(path)).toEqual({ rules: [rule] });
  await set({ storageAccountUnresolved: "configurations" });
  expect([await answer("GET", path), await answer("GET", "/buckets/logs")]).toEqual(["404 not_found", "200"]);
});

test("an S3 credential shows its secret once, and takes neither default tags nor a whitelist", async () => {
  const { api, answer, get } = await session({ tenantDefaultTags: { team: "a" } });
  const whitelisted = { name: "ci", ipWhitelist: ["192.0.2.1"] };
  expect(await answer("POST", "/credentials", whitelisted)).toBe("400 ip_whitelist_unavailable");
  expect(await answer("POST", "/credentials", { name: "ci", allowedActions: ["s3:PutBucketAcl"] })).toBe(BAD);
  const { secretAccessKey, ...shown } = (await api("POST", "/credentials", { name: "ci" })).body;
  expect([secretAccessKey, shown.tags, shown.id]).toEqual([expect.any(String), undefined, undefined]);
  expect(await get(`/credentials/${shown.accessKeyId}`)).toEqual(shown);
});
