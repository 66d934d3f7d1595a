import { expect, test } from "vitest";
import { UNKNOWN } from "../../support/in-process";
import { editReplies, writesOf } from "../../support/managed";
import { PG, withNetwork } from "./set-up";

async function withSource(settings = {}) {
  const run = await withNetwork({ operationTime: 60_000, ...settings });
  const source = await run.seed({ typeVersion: "16", backupEnabled: true, backupRetentionDays: 50 });
  await run.sleep(10_000);
  const restore_from = { source_instance_id: source.id, point_in_time: new Date().toISOString().replace(/\.\d+/, "") };
  await run.sleep(10_000);
  const copy = (values = {}, from = {}) => run.pg({ restore_from: { ...restore_from, ...from }, ...values });
  return { ...run, source, time: restore_from.point_in_time, copy };
}

const MORE = { storage_gb: 40, backup_schedule: "0 5 * * *", extensions: ["hstore"] };

test("a copy is resized, given the settings that differ and its extensions, and inherits the rest", async () => {
  const { tf, mock, deploy, copy, time } = await withSource();
  await deploy(copy({ ...MORE, backup_enabled: true, pitr_enabled: false, tags: { a: "b" } }));
  expect(await writesOf(mock)).toEqual([
    ["POST /restore", { targetName: "it", pitrTimestamp: time, tags: { a: "b" } }],
    ["POST /resize", { storageGb: 40, backupSchedule: "0 5 * * *" }],
    ["PUT", { pitrEnabled: false }],
    ["POST /extensions", { op: "install", extensions: ["hstore"] }],
  ]);
  expect(tf.attributes(PG)).toMatchObject({ backup_retention_days: 50, status: "running" });
  await tf.expectEmptyPlan();
});

test("a restore that cannot work is refused before any write, and is never a plain create", async () => {
  const { tf, mock, copy, seed } = await withSource();
  const refusals = [
    [{ version: "17" }, {}, 'version must be the source\'s, "16"'],
    [{ storage_gb: 10, ha_enabled: true }, {}, /ha_enabled must.*storage_gb must/s],
    [{ name: "å".repeat(32) }, {}, "at most 63 bytes"],
    [{ require_tls: true }, {}, "cannot set require_tls"],
    [{}, { source_instance_id: "db_gone" }, "no instance db_gone"],
    [{}, { source_instance_id: "../vpcs" }, "is not an ID"],
    [{}, { source_instance_id: (await seed({ type: "mysql" })).id }, "runs mysql"],
    [{}, { backup_id: "dbb_1" }, "exactly one of"],
    [{}, { backup_id: "dbb_1", point_in_time: null }, "no backup dbb_1"],
    [{}, { point_in_time: "2026-02-31T00:00:00Z" }, "RFC 3339"],
    [{}, { point_in_time: "2020-01-01T00:00:00Z" }, /must be \d{4}.* or later/],
    [{}, { point_in_time: "2099-01-01T00:00:00Z" }, /in the future. Choose a time from \d{4}-\S+ to \d{4}-/],
  ];
  for (const [values, from, message] of refusals)
    expect(await tf.configure(copy(values, from)).fails("apply")).toMatch(message);
  expect(await mock.writes()).toEqual([]);
  const details = { earliest: "2026-01-01T00:00:00Z", latest: "2026-01-02T00:00:00Z" };
  await mock.fault({
    path: "/restore$",
    kind: "status",
    status: 400,
    body: { code: "pitr_out_of_window", message: "no", details },
  });
  expect(await tf.configure(copy()).fails("apply")).toContain(`from ${details.earliest} to ${details.latest}`);
  await mock.set({ databaseRestores: false });
  expect((await tf.configure(copy()).run("apply")).elapsed).toBeLessThan(5000);
  expect(tf.instances()).toEqual({});
});

test("a base backup, and a size within what the source has, are refused before any write", async () => {
  const { tf, mock, copy, source } = await withSource();
  const { id: backup_id } = await mock.seed("databaseBackups", { instanceId: source.id, type: "base" });
  expect(await tf.configure(copy({}, { backup_id, point_in_time: null })).fails("apply")).toContain("is a base backup");
  editReplies(mock, /\/databases\/[^/]+$/, (reply) => ({ ...reply, sizeBytes: 20 * 2 ** 30 }));
  expect(await tf.configure(copy({ storage_gb: 21 })).fails("apply")).toContain("the source's, 20, or at least 22");
  expect(await mock.writes()).toEqual([]);
});

test("a copy whose resize is refused still gets its settings", async () => {
  const { tf, mock, deploy, copy } = await withSource();
  await mock.fault({
    path: "/resize$",
    kind: "status",
    status: 400,
    body: { code: "SIZE_BELOW_ALLOCATED", message: "no" },
  });
  expect((await deploy(copy({ storage_gb: 40, backup_retention_days: 60 }))).text).toMatch(
    /SIZE_BELOW_ALLOCATED.*is kept/s,
  );
  expect(await mock.object("databases", tf.attributes(PG).id)).toMatchObject({
    storageGb: 20,
    backupRetentionDays: 60,
  });
});

test("another source warns of the loss, and says that removing restore_from keeps the copy", async () => {
  const { tf, mock, deploy, copy, pg } = await withSource();
  await deploy(copy());
  const { actions, text } = await tf.configure(copy({ allow_data_loss: true }, { source_instance_id: UNKNOWN })).plan();
  expect(actions).toEqual({ [PG]: "replace" });
  expect(text).toMatch(/removing restore_from keeps this one.*all its data/s);
  tf.configure(copy({}, { source_instance_id: tf.attributes(PG).id }));
  expect(await tf.fails("plan")).toContain("cannot be restored from itself");

  await mock.forgetRequests();
  expect((await deploy(pg())).actions).toEqual({ [PG]: "update" });
  expect((await tf.configure(copy({}, { source_instance_id: UNKNOWN })).plan()).actions).toEqual({ [PG]: "update" });
  expect(await tf.configure(copy()).fails("apply")).toContain("cannot be restored into");
  expect(await mock.writes()).toEqual([]);
});

test("the same instant in another zone is no change", async () => {
  const { tf, deploy, copy, time } = await withSource();
  await deploy(copy());
  const point_in_time = new Date(Date.parse(time) + 7_200_000).toISOString().replace("Z", "+02:00");
  await tf.configure(copy({}, { point_in_time })).expectEmptyPlan();
});

test("a copy is not destroyed for a restore that would fail", async () => {
  const { tf, mock, deploy, copy, source } = await withSource();
  await deploy(copy());
  expect(await tf.configure(copy({ version: "17" })).fails("plan")).toContain("version must be the source's");
  const { id: backup_id } = await mock.seed("databaseBackups", { instanceId: source.id, type: "base" });
  const consented = (from) => tf.configure(copy({ allow_data_loss: true }, from));
  expect(await consented({ backup_id, point_in_time: null }).fails("plan")).toContain("is a base backup");
  expect(await consented({ point_in_time: "2099-01-01T00:00:00Z" }).fails("plan")).toContain("in the future");
  tf.configure(copy());
  await mock.patch("databases", source.id, { earliestRestorableTime: new Date().toISOString() });
  expect(await tf.fails("plan", { replace: [PG] })).toContain("or later");
  await mock.remove("databases", source.id);
  expect(await tf.fails("plan", { replace: [PG] })).toContain("to restore from");
  await tf.expectEmptyPlan();
  await tf.destroy();
});

test.each([
  ["the wait", { path: "/restore$", kind: "holdOperation" }],
  ["the resize", { path: "/resize$", kind: "failOperation" }],
  ["the settings", { method: "PUT", kind: "status", status: 403 }],
  ["an extension", { method: "POST", path: "/extensions$", kind: "status", status: 403 }],
])("a failure of %s after a restore only warns, and the next apply finishes", async (_, fault) => {
  const { tf, mock, deploy, copy } = await withSource();
  await mock.fault(fault);
  expect((await deploy(copy({ ...MORE, backup_retention_days: 60 }))).text).toMatch(/is kept/);
  await mock.settle();
  expect((await tf.apply()).actions).toEqual({ [PG]: "update" });
  await tf.expectEmptyPlan();
});

test.each([
  { kind: "reset", afterEffect: true },
  { kind: "status", status: 500, afterEffect: true },
  { kind: "rateLimit", afterEffect: true },
])("a restore is found after $kind, and not sent again", async (fault) => {
  const { tf, mock, deploy, copy } = await withSource();
  await mock.fault({ path: "/restore$", ...fault });
  await deploy(copy({ ...MORE, backup_retention_days: 60 }));
  expect((await mock.writes()).filter((write) => write.endsWith("/restore"))).toHaveLength(1);
  await tf.expectEmptyPlan();
});

test("a restore that ends in error is kept, and warned of on every plan", async () => {
  const { tf, deploy, copy } = await withSource({ quota: { databases: 1 } });
  expect((await deploy(copy())).text).toContain("became error");
  expect(tf.attributes(PG).extensions).toEqual([]);
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("has the status error") });
});

test("a copy is made with the version that its source was made with, though the platform reports it more exactly", async () => {
  const { tf, deploy, copy } = await withSource({ respell: true });
  await deploy(copy());
  expect(tf.attributes(PG).version).toBe("16");
  await tf.expectEmptyPlan();
  expect(await tf.configure(copy({ version: "17" })).fails("plan")).toContain("version must be the source's");
});
