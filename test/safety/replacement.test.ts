// A replacement that would destroy and then fail to create fails the plan, and none comes that nobody asked for.
import { expect, test } from "vitest";
import { PG, withNetwork } from "../services/databases/set-up";
import { CLUSTER, withNetwork as withClusterNetwork } from "../services/kubernetes/world";
import { CASES } from "../suite/cases";
import { begin } from "../suite/subject";
import { inProcess, ref, UBUNTU } from "../support/in-process";

const CONSENT = { allow_data_loss: true };
const [VOLUME, SNAPSHOT, SECRET] = ["volume", "snapshot", "secret"].map((type) => `frostmoln_${type}.it`);
const volume = (values = {}) => ({ [VOLUME]: { name: "it", size_gb: 20, ...CONSENT, ...values } });

test("a volume is not replaced from its own snapshot", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(volume());
  const { id } = await mock.seed("snapshots", { volumeId: tf.attributes(VOLUME).id });
  expect(await tf.configure(volume({ snapshot_id: id, size_gb: 30 })).fails("apply")).toMatch(
    /This plan deletes vol_\w+, which the snapshot/,
  );
  expect(await mock.objects("snapshots")).toHaveLength(1);
});

test("a volume is not replaced from a snapshot that the same plan destroys", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ ...volume(), [SNAPSHOT]: { name: "it", volume_id: (await mock.seed("volumes")).id } });
  await mock.forgetRequests();
  tf.configure(volume({ snapshot_id: tf.attributes(SNAPSHOT).id, size_gb: 200 }));
  expect(await tf.fails("apply")).toContain("This plan deletes the snapshot");
  expect(await mock.writes()).toEqual([]);
});

test("a bucket's rules follow it to a name that only this plan makes", async () => {
  const { tf, deploy } = await inProcess();
  const rules = [{ allowed_origins: ["https://a.example"], allowed_methods: ["GET"] }];
  const named = (name) => ({
    "frostmoln_bucket.it": { name, ...CONSENT },
    "frostmoln_bucket_cors_configuration.it": { bucket: ref("frostmoln_bucket.it.name"), rules },
  });
  await deploy(named("first"));
  await deploy(named("second"));
  await tf.expectEmptyPlan();
});

test.each([
  ["postgres_instance", { version: "17", flavor_id: "db.gp1.smal" }, "flavor_id"],
  ["redis_instance", { version: "7.44" }, "version"],
  ["messaging_instance", { version: "2.33" }, "version"],
  ["nginx_instance", { version: "1.311" }, "version"],
])("%s with %j needs consent, and then says what could not be checked", async (name, edit, unchecked) => {
  const { tf, configure } = await begin(CASES[name]);
  await tf.apply();
  expect(await configure(edit).fails("plan")).toContain("set allow_data_loss = true");
  expect((await configure({ ...edit, ...CONSENT }).plan()).text).toMatch(
    new RegExp(`The new ${unchecked} cannot be checked.*has no catalogue`),
  );
});

test("a replacement that also adds a tag outside ASCII fails the plan", async () => {
  const { tf, deploy, pg } = await withNetwork();
  await deploy(pg());
  expect(await tf.configure(pg({ version: "17", tags: { miljö: "a" }, ...CONSENT })).fails("plan")).toContain("miljö");
});

test("a tainted secret is not deleted, since its name would stay taken", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy({ [SECRET]: { name: "token", secret_value: "a" } });
  await mock.forgetRequests();
  tf.taint(SECRET);
  expect(await tf.fails("apply")).toMatch(/is not free.*terraform untaint/s);
  expect(await mock.writes()).toEqual([]);
});

test("a new cluster's version must be on offer", async () => {
  const { configure } = await withClusterNetwork();
  expect(await configure({ version: "1.35.2" }).fails("plan")).toContain('Did you mean "1.35"');
  expect((await configure({ version: "1.35" }).plan()).actions).toEqual({ [CLUSTER]: "create" });
});

test("a tag on a secret or on a database with a standby replaces no machine that uses their values", async () => {
  const { tf, deploy, pg } = await withNetwork();
  const machine = (name, user_data) => ({ name, flavor_id: "gp1.small", image_id: UBUNTU, user_data });
  const stack = (tags) => ({
    ...pg({ ha_enabled: true, tags }),
    [SECRET]: { name: "token", secret_value: "a", tags },
    "frostmoln_instance.a": machine("a", ref(`${PG}.private_ip`)),
    "frostmoln_instance.b": machine("b", ref(`${SECRET}.status`)),
  });
  await deploy(stack({ a: "1" }));
  const { actions, changes } = await tf.configure(stack({ a: "2" })).plan();
  expect(actions).toEqual({ [PG]: "update", [SECRET]: "update" });
  expect(changes[SECRET].after.current_version).toBe(1);
});

test("versioning can be suspended at once while reads lag", async () => {
  const { tf, deploy } = await inProcess({ readLag: 1000 });
  await deploy({ "frostmoln_bucket.it": { name: "data", versioning: "suspended" } });
  await tf.expectEmptyPlan();
});
