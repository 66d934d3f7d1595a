import { expect, test } from "vitest";
import { MACHINE, session } from "./session";

test("a fault matches by method and path, after skip, as often as it says", async () => {
  const { arm, api, control } = await session();
  await arm({ kind: "status", status: 503, method: "get", path: "/vpcs$", skip: 1, times: 2 });
  const statuses = [];
  for (const path of ["/vpcs", "/subnets", "/vpcs?limit=1", "/vpcs", "/vpcs"])
    statuses.push((await api("GET", path)).status);
  expect(statuses).toEqual([200, 200, 503, 503, 200]);
  expect(await control("GET", "/faults")).toMatchObject([{ fired: 2 }]);
  await arm({ kind: "html", times: "always" });
  await control("DELETE", "/faults");
  expect((await api("GET", "/vpcs")).status).toBe(200);
});

test.each([
  [{ kind: "status", status: 404, body: "" }, 404, ""],
  [{ kind: "status", body: { a: 1 } }, 500, { a: 1 }],
  [{ kind: "rateLimit", retryAfter: 7 }, 429, { error: expect.any(String), retry_after: 7 }],
  [{ kind: "rateLimit", cap: "daily" }, 429, { code: "rate_limited", details: { cap: "daily", retryAfterSeconds: 1 } }],
  [{ kind: "html" }, 502, expect.stringContaining("<html>")],
  [{ kind: "oversized", bytes: 100_000 }, 200, { padding: "x".repeat(100_000) }],
  [{ kind: "oddDetails", details: null, nested: true }, 400, { error: { details: null } }],
  [{ kind: "routing404" }, 404, { error: { code: "PATH_NOT_ROUTED" } }],
  [{ kind: "redirect", url: "http://127.0.0.1/elsewhere" }, 307, ""],
])("%j replaces the answer, before or after the effect", async (fault, status, body) => {
  const { arm, api, get } = await session();
  await arm([fault, { ...fault, afterEffect: true }]);
  expect(await api("POST", "/instances", { ...MACHINE, name: "before" })).toMatchObject({ status, body });
  expect(await api("POST", "/instances", { ...MACHINE, name: "after" })).toMatchObject({ status, body });
  expect((await get("/instances")).instances).toMatchObject([{ name: "after" }]);
});

test("faults set the headers that they promise", async () => {
  const { arm, api } = await session();
  await arm([
    { kind: "rateLimit", shape: "header", retryAfter: 3 },
    { kind: "redirect", url: "/there" },
    { kind: "status", headers: { "X-Odd": "1" } },
  ]);
  for (const [name, value] of Object.entries({ "retry-after": "3", location: "/there", "x-odd": "1" })) {
    expect((await api("GET", "/vpcs")).headers.get(name)).toBe(value);
  }
});

test("a reset gives no answer, before or after the effect", async () => {
  const { arm, api, control } = await session();
  await arm([{ kind: "reset" }, { kind: "reset", afterEffect: true }]);
  for (const name of ["before", "after"])
    await expect(api("POST", "/instances", { ...MACHINE, name })).rejects.toThrow();
  expect(await control("GET", "/objects/instances")).toMatchObject([{ name: "after" }]);
  expect(await control("GET", "/requests")).toMatchObject(Array(2).fill({ status: null, faults: ["reset"] }));
});

test.each([{ kind: "hang" }, { kind: "delay", ms: 600_000 }])(
  "%j keeps a client waiting until close",
  async (fault) => {
    const { arm, api, control, mock } = await session();
    await arm({ ...fault, afterEffect: true });
    const waiting = api("POST", "/instances", MACHINE).catch(() => "dropped");
    await expect.poll(() => control("GET", "/objects/instances"), { timeout: 10_000 }).toHaveLength(1);
    await mock.close();
    expect(await waiting).toBe("dropped");
  },
);

test("a delayed request is answered in the end", async () => {
  const { arm, create } = await session({ latency: 1 });
  await arm({ kind: "delay", ms: 10 });
  expect((await create("/instances", MACHINE)).status).toBe("ACTIVE");
});

test("a looping marker comes back on every page", async () => {
  const { arm, get } = await session();
  await arm({ kind: "loopMarker", times: "always" });
  const { nextMarker } = await get("/vpcs");
  expect(nextMarker).toBeTruthy();
  expect((await get(`/vpcs?marker=${encodeURIComponent(nextMarker)}`)).nextMarker).toBe(nextMarker);
});

test.each([
  [{ kind: "failOperation" }, "failed", []],
  [{ kind: "failOperation", leaveBehind: true }, "failed", ["ERROR"]],
  [{ kind: "cancelOperation" }, "cancelled", []],
  [{ kind: "cancelOperation", afterEffect: true }, "cancelled", ["ACTIVE"]],
  [{ kind: "holdOperation" }, "running", ["BUILD"]],
  [{ kind: "holdOperation", afterEffect: true }, "running", ["ACTIVE"]],
  [{ kind: "slowOperation", ms: 600_000 }, "running", ["BUILD"]],
  [{ kind: "omitResourceId" }, "completed", ["ACTIVE"]],
])("%j leaves a create %s, with instances %j", async (fault, status, statuses) => {
  const { arm, operate, get } = await session({ oddOperationIds: true });
  await arm(fault);
  await get("/instances");
  const operation = await operate("POST", "/instances", MACHINE);
  expect([operation.status, operation.resourceId]).toEqual([status, undefined]);
  const { instances } = await get("/instances");
  expect(instances.map((instance) => instance.status)).toEqual(statuses);
  for (const { id } of instances) expect((await operate("DELETE", `/instances/${id}`)).status).toBe("completed");
});

test("a held operation can be given another ending", async () => {
  const { arm, seed, operate, control, get } = await session();
  const path = `/instances/${(await seed("instances")).id}`;
  await arm({ kind: "holdOperation" });
  const { operationId } = await operate("POST", `${path}/resize`, { flavorId: "gp1.medium" });
  const ended = await control("POST", `/operations/${operationId}/finish`, {
    kind: "failOperation",
    errorCode: "Boom",
  });
  expect(ended).toMatchObject({ status: "failed", errorCode: "Boom", finishedAt: Date.parse(ended.completedAt) });
  expect(await get(path)).toMatchObject({ status: "ACTIVE", flavorId: "gp1.small" });
});

test("dropKeys ignores a key in the requests that it picks, and the log keeps what was sent", async () => {
  const { set, create, api, get, control } = await session();
  await set({ dropKeys: ["tags.team", { key: "description", method: "post", path: "/vpcs$" }] });
  const sent = { name: "main", cidrBlock: "10.0.0.0/16", description: "first", tags: { team: "a", env: "b" } };
  const vpc = await create("/vpcs", sent);
  expect([vpc.description, vpc.tags.team, vpc.tags.env]).toEqual([undefined, undefined, "b"]);
  expect((await control("GET", "/requests"))[0].body).toEqual(sent);
  expect((await create("/volumes", { name: "data", size: 1, description: "kept" })).description).toBe("kept");
  await api("PUT", `/vpcs/${vpc.id}`, { description: "second" });
  expect((await get(`/vpcs/${vpc.id}`)).description).toBe("second");
});

test("editReply moves a list, adds a field or loses a secret, and leaves a refusal alone", async () => {
  const { arm, api, get, seed, control } = await session();
  await seed("vpcs");
  await arm({ kind: "editReply", rename: { vpcs: "rows" }, drop: ["vpcs.name"], set: { hasMore: true } });
  const moved = await get("/vpcs");
  expect(moved).toEqual({ rows: [expect.not.objectContaining({ name: "seeded" })], totalCount: 1, hasMore: true });
  await arm({ kind: "editReply", drop: ["key", "code"], times: 2 });
  expect(Object.keys((await api("POST", "/api-keys", { name: "ci" })).body)).toEqual(["apiKey"]);
  expect(await control("GET", "/objects/apiKeys")).toHaveLength(1);
  const noSuchDay = { name: "ci", expiresAt: "2026-02-30T00:00:00Z" };
  expect((await api("POST", "/api-keys", noSuchDay)).body.code).toBe("VALIDATION_ERROR");
});
