import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { editState, seedPlace, writesOf } from "../../support/managed";

const [REDIS, VALKEY] = ["frostmoln_redis_instance.it", "frostmoln_valkey_instance.it"];

async function withNetwork(settings = {}) {
  const run = await inProcess(settings);
  const common = { name: "it", version: "7.4", flavor_id: "cache.gp1.small", ...(await seedPlace(run.mock)) };
  return { ...run, redis: (values = {}) => ({ [REDIS]: { ...common, ...values } }) };
}

test("storage and flavor change in one apply, storage first, and the plan tells of the restart", async () => {
  const { tf, mock, deploy, redis } = await withNetwork({ operationTime: 60_000, managedStartLag: 20_000 });
  await deploy(redis({ persistence_mode: "none" }));
  expect(tf.attributes(REDIS)).toMatchObject({
    storage_gb: 10,
    port: null,
    tls_port: 6380,
    backup_schedule: "0 2 * * *",
  });
  await mock.forgetRequests();
  expect((await deploy(redis({ storage_gb: 20, flavor_id: "cache.mo1.small" }))).text).toMatch(
    /restarts.*loses all its data/s,
  );
  expect(await writesOf(mock)).toEqual([
    ["POST /resize", { storageGb: 20 }],
    ["POST /resize", { flavorId: "cache.mo1.small" }],
  ]);
});

test("persistence and eviction are refused rather than changed with no effect, and stay when left out", async () => {
  const { tf, mock, deploy, redis } = await withNetwork();
  await deploy(redis({ persistence_mode: "aof", eviction_policy: "allkeys-lru", backup_schedule: "0 5 * * *" }));
  await tf.configure(redis()).expectEmptyPlan();
  await mock.forgetRequests();
  expect(await tf.configure(redis({ persistence_mode: "rdb" })).fails("plan")).toMatch(/cannot be changed.*taint/s);
  editState(tf, REDIS, { persistence_mode: null });
  expect(await tf.fails("apply", { refresh: false })).toContain('It is "aof"');
  expect(await mock.writes()).toEqual([]);
});

test.each([REDIS, VALKEY])(
  "%s is made with rdb and noeviction, and one that exists keeps what it has",
  async (address) => {
    const { tf, mock, deploy, redis } = await withNetwork();
    const cache = (values) => ({ [address]: redis({ version: address === REDIS ? "7.4" : "8.1", ...values })[REDIS] });
    await deploy(cache());
    expect((await writesOf(mock))[0][1]).toMatchObject({ persistenceMode: "rdb", evictionPolicy: "noeviction" });
    await tf.destroy();

    await deploy(cache({ persistence_mode: "none", eviction_policy: "allkeys-lru" }));
    await tf.configure(cache()).expectEmptyPlan();
    editState(tf, address, { persistence_mode: null, eviction_policy: null });
    expect(await tf.plan({ refresh: false })).toMatchObject({ actions: {}, warnings: [] });
    expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
  },
);

test("bad settings are refused by validation", async () => {
  const { tf, redis } = await withNetwork();
  for (const [values, message] of [
    [{ persistence_mode: "none", backup_enabled: true }, "Backups need persistence"],
    [{ persistence_mode: "rdb+aof" }, "is not one of"],
    [{ backup_retention_days: 7 }, "from 35 to 90"],
  ])
    expect(await tf.configure(redis(values)).fails("validate")).toContain(message);
});

test("Valkey is neither imported nor looked up as Redis", async () => {
  const { tf, mock, deploy, redis } = await withNetwork();
  const { id } = await mock.seed("caches", { type: "valkey", beforeTls: true });
  expect(await tf.configure(redis()).fails("plan", { import: { [REDIS]: id } })).toContain(
    "Use frostmoln_valkey_instance",
  );
  expect(await tf.configure({ [`data.${REDIS}`]: { id } }).fails("plan")).toContain("Use frostmoln_valkey_instance");
  await deploy({ [`data.${VALKEY}`]: { id } });
  expect(tf.attributes(`data.${VALKEY}`)).toMatchObject({
    version: "8.1",
    port: 6379,
    require_tls: false,
    hostname: null,
  });
});
