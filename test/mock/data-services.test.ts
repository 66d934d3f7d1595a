import { expect, test } from "vitest";
import { session } from "./session";

async function inSubnet(settings = {}) {
  const mock = await session(settings);
  const vpc = await mock.seed("vpcs");
  const subnet = await mock.seed("subnets", { vpcId: vpc.id, cidrBlock: "10.0.1.0/24" });
  const place = { name: "Main DB", vpcId: vpc.id, subnetId: subnet.id };
  const postgres = { ...place, typeVersion: "16", flavorId: "db.gp1.small", storageGb: 100 };
  const hold = (path) => mock.arm({ kind: "holdOperation", path });
  return { ...mock, place, postgres, hold };
}

test("a database is readable from its 202, gets its address late, and holds its subnet", async () => {
  const { api, get, answer, operate, settle, postgres } = await inSubnet({ managedStartLag: 60_000 });
  const { body } = await api("POST", "/databases", postgres);
  const path = `/databases/${body.resourceId}`;
  expect((await get(`/operations/${body.operationId}`)).status).toBe("completed");
  expect(await get(path)).not.toHaveProperty("privateIp");
  expect(await answer("PUT", path, { name: "new" })).toBe("409 conflict");
  expect(await answer("PUT", path, { tags: { a: "1" } })).toBe("200");
  await settle();
  await api("PUT", path, { name: "new", storageGb: 200 });
  const database = await get(path);
  expect(database).toMatchObject({ type: "postgresql", status: "running", storageGb: 100, sizeBytes: 100931731456 });
  expect(database.hostname).toMatch(/^main-db\.db\..*\.fm\.internal$/);
  expect(database).not.toHaveProperty("backupRetentionDays");
  expect((await operate("DELETE", `/subnets/${postgres.subnetId}`)).status).toBe("failed");
  expect(await answer("DELETE", path)).toBe("204");
  expect(await answer("GET", `${path}/backups`)).toBe("404 not_found");
  expect((await operate("DELETE", `/subnets/${postgres.subnetId}`)).status).toBe("completed");
});

test("a bad create is refused, and the old names need their switch", async () => {
  const { answer, postgres, set, get } = await inSubnet({ managedTls: false });
  const old = { ...postgres, typeVersion: undefined, engine: "mysql", engineVersion: "8.4" };
  for (const change of [
    old,
    { typeVersion: "9" },
    { flavorId: "gp1.small" },
    { backupRetentionDays: 7 },
    { pitrEnabled: true },
    { type: "mysql", typeVersion: "8.4", haEnabled: true },
    { storageGb: 2000, backupEnabled: true, backupSchedule: "0 2 * * *" },
  ]) {
    expect(await answer("POST", "/databases", { ...postgres, ...change })).toBe("400 invalid_input");
  }
  expect(await answer("POST", "/databases", { ...postgres, requireTls: true })).toBe("400 REQUIRE_TLS_UNAVAILABLE");
  await set({ managedWireNames: "both" });
  expect(await answer("POST", "/databases", old)).toBe("202");
  expect((await get("/databases?type=mysql")).instances).toMatchObject([{ type: "mysql", engineVersion: "8.4" }]);
});

test("a resize waits for backups and replicas, and must pass what is allocated", async () => {
  const { seed, api, get, answer, hold, settle, operate, arm } = await inSubnet();
  const { id } = await seed("databases", { storageGb: 100, beforeDecimalSizes: true, backupEnabled: true });
  const path = `/databases/${id}`;
  const resize = (storageGb) => api("POST", `${path}/resize`, { storageGb });
  expect((await resize(50)).body.code).toBe("invalid_input");
  expect((await resize(107)).body.code).toBe("SIZE_BELOW_ALLOCATED");
  await hold("backups");
  await api("POST", `${path}/backups`, { name: "b" });
  expect((await resize(108)).body.message).toBe("a backup is in progress");
  await settle();
  await hold("replicas");
  const { body: replica } = await api("POST", `${path}/replicas`, { name: "r" });
  expect((await resize(108)).body.message).toBe("all replicas must be running to resize");
  await settle();
  await arm({ kind: "failOperation" });
  expect((await operate("POST", `${path}/resize`, { storageGb: 108 })).status).toBe("failed");
  expect(await get(path)).toMatchObject({ status: "running", storageGb: 100 });
  await hold("resize");
  await resize(2000);
  expect(await answer("DELETE", `${path}/replicas/${replica.resourceId}`)).toBe("409 conflict");
  await settle();
  expect(await get(path)).toMatchObject({ storageGb: 2000, backupSchedule: "0 2 * * 0" });
  expect(await answer("DELETE", path)).toBe("409 conflict");
});

test("the restorable window moves, bounds a restore, and cannot be reopened for a day", async () => {
  const { seed, api, get, answer, hold, settle } = await inSubnet();
  const path = `/databases/${(await seed("databases", { backupEnabled: true })).id}`;
  const [first, second] = [await get(path), await get(path)];
  expect(second.latestRestorableTime > first.latestRestorableTime).toBe(true);
  expect((await get("/databases")).instances[0]).not.toHaveProperty("latestRestorableTime");
  const [base] = (await get(`${path}/backups`)).backups;
  const restore = (from) => answer("POST", `${path}/restore`, { targetName: "copy", ...from });
  expect(await restore({ backupId: base.id })).toBe("400 invalid_input");
  expect(await restore({ pitrTimestamp: "2020-01-01T00:00:00Z" })).toBe("400 pitr_out_of_window");
  await hold("restore");
  expect(await restore({ pitrTimestamp: second.latestRestorableTime })).toBe("202");
  expect(await answer("DELETE", path)).toBe("409 restore_from_instance_in_progress");
  await settle();
  expect((await get("/databases?offset=1")).instances).toMatchObject([{ name: "copy", status: "running" }]);
  await api("PUT", path, { pitrEnabled: false });
  expect(await get(path)).not.toHaveProperty("earliestRestorableTime");
  expect((await api("PUT", path, { pitrEnabled: true })).body.details.reason).toBe("pitr_cooldown");
});

test("an extension's entry can fail although its operation completes", async () => {
  const { seed, api, get, operate } = await inSubnet({ databaseExtensionFailures: { hstore: "no space" } });
  const path = `/databases/${(await seed("databases")).id}/extensions`;
  const refusal = async (op, name) => (await api("POST", path, { op, extensions: [name] })).body.message;
  expect(await refusal("install", "x")).toBe("unknown extension: x");
  expect(await refusal("install", "timescaledb")).toContain(" is not available for PostgreSQL 18");
  expect(await refusal("remove", "vector")).toContain(" is not present on this instance");
  expect((await operate("POST", path, { op: "install", extensions: ["vector", "hstore"] })).status).toBe("completed");
  expect((await get(path)).extensions).toEqual([
    { name: "vector", status: "enabled" },
    { name: "hstore", status: "failed", detail: "no space" },
  ]);
});

test("a cache echoes settings that it does not apply, and resizes one thing at a time", async () => {
  const { create, answer, control, place, operate } = await inSubnet();
  const cache = await create("/caches", { ...place, type: "redis", typeVersion: "7.4", flavorId: "cache.gp1.small" });
  const path = `/caches/${cache.id}`;
  expect([cache.port, cache.tlsPort, cache.storageGb, cache.backupRetentionDays]).toEqual([undefined, 6380, 10, 35]);
  expect(await answer("PUT", path, { persistenceMode: "none", backupEnabled: true })).toBe("400 invalid_input");
  expect(await answer("PUT", path, { requireTls: false })).toBe("400 REQUIRE_TLS_IMMUTABLE");
  expect(await answer("PUT", path, { persistenceMode: "rdb" })).toBe("200");
  const flavorId = "cache.mo1.small";
  expect(await answer("POST", `${path}/resize`, { storageGb: 20, flavorId })).toBe("400 invalid_input");
  await operate("POST", `${path}/resize`, { flavorId });
  expect(await control("GET", `/objects${path}`)).toMatchObject({
    flavorId,
    persistenceMode: "rdb",
    running: { persistenceMode: "aof" },
  });
});

test("a broker's objects report their own failures, and block each other's deletes", async () => {
  const { create, api, get, answer, arm, place } = await inSubnet();
  const body = { ...place, flavorId: "mq.gp1.small", typeVersion: "" };
  const path = `/messaging/${(await create("/messaging", body)).id}`;
  expect(await answer("POST", "/messaging", { ...body, name: "main_db" })).toBe("409 INSTANCE_DNS_NAME_TAKEN");
  const permission = `${path}/users/app/permissions/shop`;
  const grant = (read) => answer("PUT", permission, { configure: "^$", write: "^$", read });
  expect((await api("POST", `${path}/users`, { name: "app" })).body.status).toBe("pending");
  expect(await answer("POST", `${path}/users`, { name: "APP" })).toBe("409 OBJECT_EXISTS");
  expect(await get(`${path}/users/app/credentials`)).toMatchObject({ username: "app", amqpsPort: 5671 });
  await arm({ kind: "failOperation" });
  await api("POST", `${path}/vhosts`, { name: "shop" });
  expect(await get(`${path}/vhosts/shop`)).toMatchObject({ status: "error", failureReason: "BROKER_REFUSED" });
  expect(await grant("a")).toBe("409 OBJECT_NOT_READY");
  expect(await answer("DELETE", `${path}/vhosts/shop`)).toBe("204");
  await api("POST", `${path}/vhosts`, { name: "shop" });
  expect(await grant("a")).toBe("202");
  await arm({ kind: "failOperation" });
  await grant("b");
  expect(await get(permission)).toMatchObject({ status: "ready", read: "a", failureReason: "BROKER_REFUSED" });
  expect(await answer("DELETE", `${path}/vhosts/shop`)).toBe("409 OBJECT_IN_USE");
  expect(await answer("DELETE", permission)).toBe("202");
  expect(await get(`${path}/vhosts/shop/permissions`)).toEqual({ permissions: [] });
});

test("a cache's defaults are not the ones that clients promise", async () => {
  const { create, place } = await inSubnet();
  const cache = await create("/caches", { ...place, type: "redis", typeVersion: "7.4", flavorId: "cache.mo1.small" });
  expect(cache).toMatchObject({ persistenceMode: "aof", evictionPolicy: "allkeys-lru" });
});

test("a copy starts with its source's allocation, and no time after the window can be restored", async () => {
  const { create, api, answer, get, postgres } = await inSubnet();
  const source = await create("/databases", { ...postgres, storageGb: 20, backupEnabled: true });
  const restore = (pitrTimestamp) =>
    api("POST", `/databases/${source.id}/restore`, { targetName: "copy", pitrTimestamp });
  expect((await restore(new Date(Date.now() + 3_600_000).toISOString())).body.code).toBe("pitr_out_of_window");
  const copy = `/databases/${(await restore(source.latestRestorableTime)).body.id}`;
  expect((await get(copy)).sizeBytes).toBe(source.sizeBytes);
  expect(await answer("POST", `${copy}/resize`, { storageGb: 20 })).toBe("400 SIZE_BELOW_ALLOCATED");
});

test.each([
  [true, "0 4 * * *"],
  [false, "0 2 * * *"],
])("with recovery %s, a resize that has a schedule leaves %s", async (pitrEnabled, schedule) => {
  const { create, operate, get, postgres } = await inSubnet();
  const path = `/databases/${(await create("/databases", { ...postgres, backupEnabled: true, pitrEnabled })).id}`;
  await operate("POST", `${path}/resize`, { storageGb: 200, backupSchedule: "0 4 * * *" });
  expect((await get(path)).backupSchedule).toBe(schedule);
});

test("a schedule must be a cron expression whose numbers exist", async () => {
  const { create, answer, postgres } = await inSubnet();
  const path = `/databases/${(await create("/databases", postgres)).id}`;
  for (const backupSchedule of [
    "03:00",
    "@daily",
    "0 24 * * *",
    "0 2 0 * *",
    "0 2 * * sunday",
    "a b c d e",
    "5-1 * * * *",
  ])
    expect(await answer("PUT", path, { backupSchedule }), backupSchedule).toBe("400 invalid_input");
  for (const backupSchedule of ["0 */6 * * *", "59 23 1,31 jan-DEC MON-fri"])
    expect(await answer("PUT", path, { backupSchedule }), backupSchedule).toBe("200");
});

test("a version or flavor that is not on offer is refused for every managed service", async () => {
  const { answer, place } = await inSubnet();
  for (const [path, type, typeVersion, flavorId] of [
    ["/databases", "postgresql", "16", "db.gp1.small"],
    ["/caches", "redis", "7.4", "cache.mo1.small"],
    ["/messaging", "lavinmq", "2.3", "mq.gp1.small"],
    ["/webservers", "nginx", "1.30", "web.co1.small"],
  ]) {
    const good = { ...place, type, typeVersion, flavorId, storageGb: 10 };
    for (const change of [
      { typeVersion: `${typeVersion}4` },
      { typeVersion: `${typeVersion}.4` },
      { flavorId: flavorId.toUpperCase() },
    ])
      expect(await answer("POST", path, { ...good, ...change })).toBe("400 invalid_input");
    expect(await answer("POST", path, good)).toBe("202");
  }
});
