import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { editReplies, editState, seedPlace, writesOf } from "../../support/managed";
import { MY, PG, withNetwork } from "./set-up";

const GROUP = "11111111-2222-4333-8444-555555555555";

test("a plan that replaces a database names the attribute and the data", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  const changes = { version: "17", ha_enabled: true, require_tls: false, ...(await seedPlace(mock)) };
  for (const [name, value] of Object.entries(changes)) {
    const { actions, text } = await tf.configure(pg({ [name]: value, allow_data_loss: true })).plan();
    expect(actions).toEqual({ [PG]: "replace" });
    expect(text).toMatch(new RegExp(`${name} changes.*all its data and its backups`, "s"));
    if (name === "version") expect(text).toContain("no upgrade");
  }
  expect(await tf.configure(pg({ version: "61" })).fails("plan")).toContain('version "61" is not on offer');
});

test("a database of the other kind is not imported or read, and the error names its type", async () => {
  const { tf, deploy, pg, seed } = await withNetwork();
  const { id } = await seed({ type: "mysql" });
  expect(await tf.configure(pg()).fails("plan", { import: { [PG]: id } })).toContain("Use frostmoln_mysql_instance");
  await deploy(pg());
  editState(tf, PG, { id });
  tf.setState({ [PG]: { ...tf.instances()[PG], identity: undefined } });
  expect(await tf.fails("apply")).toContain("Use frostmoln_mysql_instance");
  expect(tf.attributes(PG).id).toBe(id);
});

test("ha_enabled never replaces MySQL, and true only warns while state has it", async () => {
  const { tf, mock, deploy, my, seed } = await withNetwork();
  expect(await tf.configure(my({ ha_enabled: true })).fails("plan")).toContain("no high availability");
  const { id } = await seed({ type: "mysql", name: "it", haEnabled: true });
  expect((await deploy(my({ ha_enabled: true }), { import: { [MY]: id } })).text).toContain("no high availability");
  await mock.forgetRequests();
  expect((await deploy(my({ ha_enabled: false }))).actions).toEqual({ [MY]: "update" });
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
});

test("a create whose wait runs out has its ID in state, and says how to keep it", async () => {
  const { tf, mock, pg } = await withNetwork({ managedStartLag: 3_600_000 });
  expect(await tf.configure(pg()).fails("apply")).toMatch(/timeouts.create.*terraform untaint/s);
  await mock.settle();
  tf.untaint(PG);
  await tf.expectEmptyPlan();
  expect(await mock.objects("databases")).toMatchObject([{ id: tf.attributes(PG).id }]);
});

test("state without require_tls replaces nothing, and the apply checks it before any write", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  editState(tf, PG, { require_tls: null });
  await mock.forgetRequests();
  tf.configure(pg({ require_tls: false, name: "renamed" }));
  expect(await tf.fails("apply", { refresh: false })).toContain("require_tls cannot be changed");
  expect((await deploy(pg({ require_tls: true }), { refresh: false })).actions).toEqual({ [PG]: "update" });
  expect(await mock.writes()).toEqual([]);
});

test("a reply that lacks a field which replaces plans nothing, nor does one with the old names", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg({ ha_enabled: true, require_tls: true }));
  const stop = editReplies(mock, /db_\w+$/, ({ typeVersion, haEnabled, requireTls, vpcId, ...rest }) => rest);
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("no longer shows require_tls") });
  stop();
  await mock.set({ managedWireNames: "old" });
  await tf.expectEmptyPlan();
});

test("a removed backup setting stays, and a plan that loses backups or recovery says so", async () => {
  const { tf, deploy, pg } = await withNetwork();
  await deploy(pg({ backup_enabled: true, backup_retention_days: 90, backup_schedule: "0 5 * * *" }));
  await tf.configure(pg()).expectEmptyPlan();
  expect((await tf.configure(pg({ backup_retention_days: 40 })).plan()).text).toContain("older than 40 days");
  for (const name of ["backup_enabled", "pitr_enabled"])
    expect((await tf.configure(pg({ [name]: false })).plan()).text).toMatch(`${name} becomes false. That loses`);
  await tf.apply();
  expect(await tf.configure(pg({ pitr_enabled: true })).fails("apply")).toMatch(/Try again after \d{4}-/);
});

test("only what is configured is sent, but turning backups on sends the whole policy", async () => {
  const { mock, deploy, my, place } = await withNetwork();
  await deploy(my());
  await deploy(my({ backup_enabled: true, tags: { a: "b" } }));
  const sent = { name: "it", type: "mysql", typeVersion: "8.4", flavorId: "db.gp1.small", storageGb: 20 };
  expect(await writesOf(mock)).toEqual([
    ["POST", { ...sent, vpcId: place.vpc_id, subnetId: place.subnet_id }],
    ["PUT", { tags: { a: "b" } }],
    ["PUT", { backupEnabled: true, backupSchedule: "0 2 * * *", backupRetentionDays: 35 }],
  ]);
});

test("recovery that the platform drops, or cannot give, is reported", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ databaseRecovery: "dropped" });
  const recovery = { backup_enabled: true, pitr_enabled: true };
  expect(await tf.configure(pg(recovery)).fails("apply")).toContain("It differs in pitr_enabled");
  tf.untaint(PG);
  expect(await tf.fails("apply")).toContain("does not show the new pitr_enabled");
  await deploy(pg({ pitr_enabled: false }));
  await tf.expectEmptyPlan();
  await tf.destroy();
  await mock.set({ databaseRecovery: "onRequest" });
  await deploy(pg());
  expect(await tf.configure(pg(recovery)).fails("plan")).toContain("It was made without it");
});

test("a routing 404 on refresh keeps state", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  await mock.fault({ kind: "routing404", path: "/databases", times: "always" });
  expect(await tf.fails("apply")).toContain("PATH_NOT_ROUTED");
  expect(tf.instances()).toHaveProperty([PG]);
});

test("a shrink and another flavor fail the plan, which says how to destroy all the same", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  const text = await tf.configure(pg({ storage_gb: 10, flavor_id: "db.gp1.medium" })).fails("plan");
  expect(text).toMatch(/cannot shrink.*flavor_id cannot be changed.*destroy -refresh=false/s);
  await tf.destroy({ refresh: false });
  expect(await mock.objects("databases")).toEqual([]);
});

test.each([false, true])("a resize that fails is reported, with the real size (old reply: %s)", async (old) => {
  const { tf, mock, deploy, pg } = await withNetwork({ managedOldResize: old, operationTime: 60_000 });
  await deploy(pg());
  await mock.fault({ path: "/resize$", kind: "failOperation", error: "no room" });
  expect(await tf.configure(pg({ storage_gb: 40 })).fails("apply")).toContain(old ? "is as it was" : "no room");
  expect(tf.attributes(PG).storage_gb).toBe(20);
  await mock.forgetRequests();
  await mock.fault({ path: "/resize$", kind: "reset", afterEffect: true });
  await tf.apply();
  expect(await writesOf(mock)).toEqual([["POST /resize", { storageGb: 40 }]]);
  expect(tf.attributes(PG).size_bytes).toBe(38 * 2 ** 30);
});

test("an older instance is told the least size that it can grow to", async () => {
  const { tf, pg, seed } = await withNetwork();
  const { id } = await seed({ name: "it", typeVersion: "16", storageGb: 100, beforeDecimalSizes: true });
  const { text } = await tf.configure(pg({ storage_gb: 105 })).plan({ import: { [PG]: id } });
  expect(text).toContain("Set storage_gb to 108 or more");
});

test("a new schedule goes with the resize and again after it, and one that the platform chose may change with it", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg({ backup_enabled: true }));
  await mock.forgetRequests();
  await deploy(pg({ storage_gb: 2000 }));
  expect(tf.attributes(PG).backup_schedule).toBe("0 2 * * 0");
  await deploy(pg({ storage_gb: 6000, backup_schedule: "0 4 1,15 * *" }));
  expect(await writesOf(mock)).toEqual([
    ["POST /resize", { storageGb: 2000 }],
    ["POST /resize", { storageGb: 6000, backupSchedule: "0 4 1,15 * *" }],
    ["PUT", { backupSchedule: "0 4 1,15 * *" }],
  ]);
});

test("a resize and a rename wait for a running backup", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ operationTime: 120_000 });
  await deploy(pg());
  const { id } = tf.attributes(PG);
  for (const change of [{ name: "renamed" }, { name: "renamed", storage_gb: 40 }]) {
    await mock.call("POST", `/api/v1/tenants/${mock.tenantId}/databases/${id}/backups`, { name: "theirs" });
    expect((await deploy(pg(change))).elapsed).toBeGreaterThan(100_000);
  }
  expect(await mock.object("databases", id)).toMatchObject({ name: "renamed", storageGb: 40 });
});

test("a parameter group is refused, unless the instance has it already, and can be removed", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  expect(await tf.configure(pg({ parameter_group_id: GROUP })).fails("plan")).toContain("have no effect");
  await deploy(pg());
  await mock.patch("databases", tf.attributes(PG).id, { parameterGroupId: GROUP });
  expect(await tf.plan()).toMatchObject({ actions: { [PG]: "update" } });
  const kept = await deploy(pg({ parameter_group_id: GROUP }));
  expect([kept.actions, kept.text]).toEqual([{}, expect.stringContaining("have no effect")]);
  await mock.forgetRequests();
  await deploy(pg());
  expect(await writesOf(mock)).toEqual([["PUT", { parameterGroupId: "" }]]);
});

test("an instance in error is warned of on every plan, never replaced, and can be destroyed", async () => {
  const { tf, mock, deploy, pg } = await withNetwork({ operationTime: 60_000 });
  await deploy(pg());
  await mock.patch("databases", tf.attributes(PG).id, { status: "error" });
  await tf.apply();
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("has the status error") });
  await tf.destroy();
  expect(await mock.objects("databases")).toEqual([]);
});

test.each([false, true])("a rename keeps private_ip known (with a standby: %s)", async (ha_enabled) => {
  const { tf, deploy, pg } = await withNetwork();
  const user = { "frostmoln_vpc.user": { name: ref(`${PG}.private_ip`), cidr: "10.9.0.0/16" } };
  await deploy({ ...pg({ ha_enabled }), ...user });
  const { actions } = await tf.configure({ ...pg({ ha_enabled, name: "new", tags: { a: "b" } }), ...user }).plan();
  expect(actions).toEqual({ [PG]: "update" });
});

test("the steps of an update that were done are stored when a later one fails", async () => {
  const { tf, mock, deploy, pg } = await withNetwork();
  await deploy(pg());
  await mock.fault({ method: "PUT", skip: 1, kind: "status", status: 403 });
  await tf.configure(pg({ storage_gb: 40, tags: { a: "b" }, name: "renamed" })).fails("apply");
  expect(tf.attributes(PG)).toMatchObject({ storage_gb: 40, tags: { a: "b" }, name: "it" });
});

test("a lost create is found beyond the first page, among older ones of its name", async () => {
  const { tf, mock, deploy, pg, seed } = await withNetwork();
  await seed({ count: 120 });
  const older = await seed({ name: "it", typeVersion: "16" });
  await mock.fault({ method: "POST", path: "/databases$", kind: "reset", afterEffect: true });
  await deploy(pg());
  expect(tf.attributes(PG).id).not.toBe(older.id);
  expect(await mock.objects("databases")).toHaveLength(122);
});

test("the data sources find instances of their own kind, and list the versions", async () => {
  const { tf, deploy, seed } = await withNetwork();
  const { id, securityGroupId } = await seed({ name: "same", backupEnabled: true });
  await seed({ name: "same", type: "mysql" });
  const catalogs = ["postgres_versions", "mysql_versions", "database_types", "database_engines"];
  const { text } = await deploy({
    [`data.${PG}`]: { name: "same" },
    [`data.${MY}`]: { name: "same" },
    ...Object.fromEntries(catalogs.map((name) => [`data.frostmoln_${name}.all`, {}])),
  });
  expect(text).toContain("frostmoln_database_engines is deprecated");
  expect(tf.attributes(`data.${PG}`)).toMatchObject({ id, type: "postgresql", security_group_id: securityGroupId });
  expect(tf.attributes(`data.${PG}`).earliest_restorable_time).toMatch(/^\d{4}-/);
  expect(tf.attributes(`data.${MY}`)).toMatchObject({ backup_retention_days: null, backup_schedule: null, tags: {} });
  const [postgres, mysql, { types }, { engines }] = catalogs.map((name) => tf.attributes(`data.frostmoln_${name}.all`));
  expect(postgres.versions[0]).toEqual({ version: "18", status: "current", end_of_life: null });
  expect(mysql.versions.map(({ version }) => version)).toEqual(["8.4", "9.2", "8.0"]);
  expect(types[1]).toMatchObject({ type: "mysql", versions: [{ is_default: true }, {}, {}] });
  expect(engines).toEqual(types.map(({ type, versions }) => ({ engine: type, versions })));
  expect(await tf.configure({ [`data.${MY}`]: { id } }).fails("plan")).toContain("Use frostmoln_postgres_instance");
});
