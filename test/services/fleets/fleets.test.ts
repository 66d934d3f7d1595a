import { describe, expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { editReplies } from "../../support/managed";
import cases from "./cases";

/** The case's object, with whatever it stands on. */
async function one(type, settings = {}) {
  const world = await inProcess({ operationTime: 5000, ...settings });
  const { tf, mock } = world;
  const address = `frostmoln_${type}.it`;
  const { values, updates } = await cases[type].setUp(mock);
  const state = () => tf.attributes(address);
  const set = (changes = {}, others = {}) => tf.configure({ [address]: { ...values, ...changes }, ...others });
  return { ...world, address, updates, set, state, stored: () => mock.object(cases[type].kind, state().id) };
}

describe("a launch template", () => {
  const SECRET = "#!/bin/sh\necho hunter2-hunter2";
  const writeOnly = (version = "1", text = SECRET) => ({
    user_data: undefined,
    user_data_wo: text,
    user_data_wo_version: version,
  });

  test.each([{}, writeOnly()])("loses its document when %j is removed", async (document) => {
    const { set, stored } = await one("launch_template");
    await set(document).apply();
    expect((await stored()).userData).toContain("#!/bin/sh");
    await set({ user_data: undefined }).apply();
    expect((await stored()).userData).toBeUndefined();
  });

  test("sends a write-only document when its version changes, and never stores it", async () => {
    const { tf, set, stored } = await one("launch_template");
    await set(writeOnly("1", "#!/bin/sh\nold")).apply();
    await set(writeOnly("1")).expectEmptyPlan();
    await set(writeOnly("2")).apply();
    expect((await stored()).userData).toBe(SECRET);
    await tf.apply({ refreshOnly: true });
    expect(JSON.stringify(tf.instances())).not.toContain("hunter2");
  });

  test("keeps a write-only document out of state though the update that sent it failed", async () => {
    const { tf, mock, set, state, stored } = await one("launch_template");
    await set().apply();
    await mock.fault({ method: "PATCH", kind: "status", status: 403, afterEffect: true });
    await set(writeOnly()).fails("apply");
    await tf.apply({ refreshOnly: true });
    expect((await stored()).userData).toBe(SECRET);
    expect(JSON.stringify(tf.instances())).not.toContain("hunter2");

    await set({ user_data: "#!/bin/sh\nplain" }).apply();
    await mock.patch("launchTemplates", state().id, { userData: "#!/bin/sh\nedited" });
    await tf.apply();
    expect((await stored()).userData).toBe("#!/bin/sh\nplain");
  });

  test("shows an edit of plain user data as drift", async () => {
    const { tf, mock, address, set, state } = await one("launch_template");
    await set().apply();
    await mock.patch("launchTemplates", state().id, { userData: "#!/bin/sh\nedited" });
    expect((await tf.plan()).actions).toEqual({ [address]: "update" });
  });

  test("has its user data checked whenever it is about to be sent", async () => {
    const { set } = await one("launch_template");
    const strict = { provider: { strict_user_data: true } };
    const ownUser = "#cloud-config\nusers: [{name: a, ssh_authorized_keys: [k]}]";
    expect((await set({ user_data: "echo a" }).apply()).text).toContain("has no header");
    expect((await set({ user_data: "echo a", name: "new" }, strict).apply()).warnings).toEqual([]);
    expect(await set({ ...writeOnly("1", ownUser), ssh_key_ids: ["ops"] }, strict).fails("plan")).toContain(
      "reach no user",
    );
  });

  test.each([[undefined], ["empty"]])("is cleared of keys, groups, metadata and tags that become %s", async (how) => {
    const { tf, set, stored, updates } = await one("launch_template");
    const { vpc_id, ssh_key_ids, security_group_ids, metadata } = updates;
    await set({ vpc_id, ssh_key_ids, security_group_ids, metadata, tags: { a: "1" } }).apply();
    await set({ vpc_id, ...(how && { ssh_key_ids: [], security_group_ids: [], metadata: {}, tags: {} }) }).apply();
    expect(Object.keys(await stored()).join()).not.toMatch(/sshKeyIds|securityGroupIds|metadata|tags/);
    await tf.expectEmptyPlan();
  });

  test("fails clearly if the platform keeps a revoked key", async () => {
    const { set, state } = await one("launch_template", { fleetsIgnoreEmpty: true });
    await set({ ssh_key_ids: ["revoked"] }).apply();
    expect(await set().fails("apply")).toContain("does not show the new ssh_key_ids");
    expect(state().ssh_key_ids).toEqual(["revoked"]);
  });

  test.each(["launchTemplates", "notRouted"])("has a whole life where the list is %s", async (launchTemplateList) => {
    const { tf, mock, set } = await one("launch_template", { launchTemplateList });
    await set().apply();
    await tf.expectEmptyPlan();
    await tf.destroy();
    expect(await mock.objects("launchTemplates")).toEqual([]);
  });
});

describe("a scale group", () => {
  test.each(["late", "operation"])(
    "is updated only once its change shows, with a PATCH that is %s",
    async (scaleGroupPatch) => {
      const { set, stored } = await one("scale_group", { scaleGroupPatch, operationTime: 90_000 });
      await set().apply();
      await set({ desired_capacity: 0, cooldown_seconds: 0 }).apply();
      expect(await stored()).toMatchObject({ desiredCapacity: 0 });
      await set({ desired_capacity: 0, cooldown_seconds: 0, tags: { a: "1" } }).apply();
      expect(await stored()).toMatchObject({ tags: { a: "1" } });
    },
  );

  test("leaves its pools, or fails if the platform ignores that", async () => {
    const { tf, mock, set, stored, updates } = await one("scale_group", { fleetsIgnoreEmpty: true });
    await set({ load_balancer_pool_ids: updates.load_balancer_pool_ids }).apply();
    expect(await set().fails("apply")).toContain("to show the new load_balancer_pool_ids");
    await mock.set({ fleetsIgnoreEmpty: false });
    await tf.apply();
    expect((await stored()).loadBalancerPoolIds).toBeUndefined();
  });

  test("in error is destroyed", async () => {
    const { tf, mock, set, state } = await one("scale_group");
    await set().apply();
    await mock.patch("scaleGroups", state().id, { status: "error" });
    await tf.destroy();
    expect(await mock.objects("scaleGroups")).toEqual([]);
  });

  test("with durations of 0 is imported with no change", async () => {
    const { tf, address, set, state } = await one("scale_group");
    await set({ cooldown_seconds: 0, health_check_grace_period: 0 }).apply();
    const { id } = state();
    tf.forget(address);
    expect((await tf.plan({ import: { [address]: id } })).actions).toEqual({});
  });

  test("is checked before any request", async () => {
    const { set } = await one("scale_group");
    expect(await set({ min_size: 3 }).fails("validate")).toContain("min_size is above max_size");
    expect(await set({ subnet_ids: [] }).fails("validate")).toContain("at least one subnet");
    expect((await set({ health_check_type: "elb" }).validate()).text).toContain("instance, lb, both");
    expect((await set({ desired_capacity: 3 }).plan()).text).toContain("0 to 2");
  });
});

test.each([
  ["provisioning", true],
  ["scaling", true],
  ["error", false],
])("a new scale group with the status %s is a success: %s", async (status, ok) => {
  const { tf, mock, set, state } = await one("scale_group");
  editReplies(mock, /\/scale-groups\/[^/]+$/, (reply) => ({ ...reply, status }));
  const result = await set().run("apply");
  expect([result.ok, result.elapsed < 60_000]).toEqual([ok, true]);
  await tf.apply({ refreshOnly: true });
  expect(state().status).toBe(status);
});
