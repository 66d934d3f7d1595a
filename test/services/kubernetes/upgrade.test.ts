import { expect, test } from "vitest";
import "../../support/in-process";
import { CLUSTER, withCluster } from "./world";

const OLD = { version: "1.34" };
const NEW = { version: "1.35" };
const HOUR = 3_600_000;
const UPGRADE = { method: "POST", path: "/upgrade$" };

test.each([{}, { kubernetesUpgradeOperation: false }, { readLag: 3000 }, { operationTime: 2 * HOUR }])(
  "a higher version upgrades in place, with a warning: %j",
  async (settings) => {
    const { tf, mock, configure, live } = await withCluster(OLD);
    await mock.set(settings);
    const { actions, text } = await configure(NEW).apply();
    expect(actions).toEqual({ [CLUSTER]: "update" });
    expect(text).toContain("node is drained and replaced, and the Kubernetes API is down");
    expect(await live()).toMatchObject({ kubernetesVersion: "1.35", status: "running" });
    await tf.expectEmptyPlan();
  },
);

test("a downgrade fails before any write", async () => {
  const { tf, mock, configure, patch } = await withCluster(OLD);
  expect(await configure({ version: "1.9", name: "b" }).fails("plan")).toContain("cannot be downgraded");
  await tf.fails("apply");
  await patch({ kubernetesVersion: "1.36" });
  expect(await configure({ ...NEW, name: "b" }).fails("apply")).toContain("It runs 1.36");
  expect(await mock.writes()).toEqual([]);
});

test("after an upgrade elsewhere, a configured version stays until it is raised or removed", async () => {
  for (const values of [NEW, {}]) {
    const { tf, mock, configure, patch, state } = await withCluster(OLD);
    await patch({ kubernetesVersion: "1.35" });
    expect(await tf.apply()).toMatchObject({ actions: {}, text: expect.stringContaining("upgraded outside") });
    expect(state().version).toBe("1.34");
    await configure(values).apply();
    expect([state().version, await mock.writes()]).toEqual(["1.35", []]);
    expect((await tf.plan()).warnings).toEqual([]);
  }
});

test("an unset version follows the platform", async () => {
  const { tf, patch, state } = await withCluster();
  await patch({ kubernetesVersion: "1.36" });
  expect(await tf.apply()).toMatchObject({ actions: {}, warnings: [] });
  expect(state().version).toBe("1.36");
});

test("a stopped upgrade keeps the old version and the earlier changes, and the next apply resumes it", async () => {
  const { tf, mock, configure, state } = await withCluster(OLD, { kubernetesUpgradeFailure: "cp_member_missing" });
  expect(await configure({ ...NEW, name: "b" }).fails("apply")).toMatch(/cp_member_missing.*Apply again to resume/s);
  expect(state()).toMatchObject({ ...OLD, name: "b" });
  expect(await configure({ version: "1.36", name: "b" }).fails("apply")).toContain("Set version to 1.35");
  await mock.set({ kubernetesUpgradeFailure: null });
  await configure({ ...NEW, name: "b" }).apply();
  await tf.expectEmptyPlan();
});

test("an upgrade that outlasts the limit is waited for again, and not sent again", async () => {
  const { mock, configure, state } = await withCluster(OLD);
  await mock.fault({ ...UPGRADE, kind: "slowOperation", ms: HOUR });
  expect(await configure({ ...NEW, timeouts: { update: "10m" } }).fails("apply")).toContain("Timed out after 10m");
  await configure(NEW).apply();
  expect([state().version, (await mock.writes()).length]).toEqual(["1.35", 1]);
});

test("a refused upgrade says what to do", async () => {
  const pinned = { addons: ["external-dns"], addon_versions: { "external-dns": "v1.0.0" } };
  const { mock, configure } = await withCluster({ ...OLD, ...pinned });
  expect(await configure({ ...NEW, ...pinned }).fails("apply")).toContain("move external-dns from v1.0.0 to v2.0.0");
  expect(await configure({ version: "1.36", ...pinned }).fails("apply")).toContain("one minor version at a time");
  await mock.set({ kubernetesKeyGrantedByPolicy: true });
  expect(await configure({ ...NEW, ...pinned }).fails("apply")).toContain("sign in as a user");
});

test("each refusal of an upgrade gets its own advice", async () => {
  const { mock, configure } = await withCluster(OLD);
  const unjudged = /could not judge the cluster's addons. Ask Frostmoln's support/;
  const addons = [{ key: "a", moveToVersion: "v2" }, { key: "b" }];
  for (const [status, code, details, advice] of [
    [400, "addon_not_verified", undefined, unjudged],
    [400, "addon_not_verified", { addons: [] }, unjudged],
    [400, "addon_not_verified", { addons }, /move a to v2. The addon b has no version to move to. Ask/],
    [409, "pool_not_active", undefined, /Repair or delete a failed one/],
    [409, "pool_behind", undefined, /needs its pending update first/],
  ]) {
    await mock.fault({ ...UPGRADE, kind: "status", status, body: { code, message: "no", details } });
    expect(await configure(NEW).fails("apply")).toMatch(advice);
  }
});

test("a refresh tells of an upgrade that the platform has paused", async () => {
  const { tf, patch } = await withCluster(OLD);
  await patch({ upgradeFailure: "window_ended" });
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("set version to 1.35") });
});
