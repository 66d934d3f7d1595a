import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { PG, withNetwork } from "./set-up";

const [BACKUP, REPLICA] = ["frostmoln_postgres_backup.it", "frostmoln_postgres_read_replica.it"];
const KINDS = [
  [BACKUP, "databaseBackups", "frostmoln_mysql_backup"],
  [REPLICA, "databaseReplicas", "frostmoln_mysql_read_replica"],
];

test.each(KINDS)("%s is imported by its bare ID, but not from a MySQL instance", async (address, kind, other) => {
  const { tf, mock, deploy, seed } = await withNetwork();
  const [mysql, postgres] = [await seed({ type: "mysql" }), await seed()];
  const theirs = await mock.seed(kind, { instanceId: mysql.id });
  tf.configure({ [address]: { instance_id: mysql.id, name: "seeded" } });
  for (const id of [theirs.id, `${mysql.id}/${theirs.id}`])
    expect(await tf.fails("plan", { import: { [address]: id } })).toContain(`Use ${other}`);
  expect(await tf.fails("apply")).toContain(`Use ${other}`);
  const { id } = await mock.seed(kind, { instanceId: postgres.id });
  await deploy({ [address]: { instance_id: postgres.id, name: "seeded" } }, { import: { [address]: id } });
  expect(tf.attributes(address).id).toBe(id);
  expect(await mock.writes()).toEqual([]);
});

test("a backup and a replica may each take over an hour, and go one after the other", async () => {
  const { tf, deploy, seed } = await withNetwork({ operationTime: 90 * 60_000 });
  const values = { instance_id: (await seed()).id, name: "slow" };
  await deploy({ [BACKUP]: values, [REPLICA]: values });
  expect(tf.attributes(BACKUP)).toMatchObject({ status: "completed", type: "full", size_bytes: expect.any(Number) });
  expect(tf.attributes(REPLICA)).toMatchObject({ status: "running", replication_lag_bytes: null });
}, 30_000);

test("a base backup is not imported, and an older type of backup only warns", async () => {
  const { tf, mock, deploy, seed } = await withNetwork();
  const { id: instance_id } = await seed();
  const backup = (type) => ({ [BACKUP]: { instance_id, name: "seeded", type } });
  const importOf = async (type) => ({
    import: { [BACKUP]: (await mock.seed("databaseBackups", { instanceId: instance_id, type })).id },
  });
  expect(await tf.configure(backup(null)).fails("plan", await importOf("base"))).toContain("is a base backup");
  expect(await tf.configure(backup("incremental")).fails("plan")).toContain("Every backup is a full one");
  expect((await deploy(backup("incremental"), await importOf("incremental"))).text).toContain("is a full one");
  await tf.configure(backup(null)).expectEmptyPlan();
});

test("a primary grows in the apply that removes its stopped replica", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ operationTime: 60_000 });
  await deploy({ ...pg(), [REPLICA]: { instance_id: ref(`${PG}.id`), name: "it" } });
  await mock.patch("databaseReplicas", tf.attributes(REPLICA).id, { status: "stopped" });
  await deploy(pg({ storage_gb: 40 }));
  expect(await mock.objects("databaseReplicas")).toEqual([]);
  await tf.expectEmptyPlan();
});

test("a replica is made and deleted while someone else resizes its primary", async () => {
  const { tf, mock, deploy, seed } = await withNetwork({ operationTime: 60_000 });
  const { id } = await seed();
  const resize = (storageGb) =>
    mock.call("POST", `/api/v1/tenants/${mock.tenantId}/databases/${id}/resize`, { storageGb });
  expect((await resize(40)).status).toBe(202);
  await deploy({ [REPLICA]: { instance_id: id, name: "it" } });
  expect((await resize(60)).status).toBe(202);
  await tf.destroy();
  expect(await mock.objects("databaseReplicas")).toEqual([]);
});
