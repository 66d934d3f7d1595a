import { expect, test } from "vitest";
import { inProcess, tagsOn } from "../../support/in-process";

const DEFAULTS = "frostmoln_tenant_default_tags.it";
const OTHER_TENANT = "22222222-0000-4000-8000-000000000002";
const set = (tags, values = {}) => ({ [DEFAULTS]: { tags, ...values } });
const applying = (tags) => set(tags, { apply_to_existing_on_change: true });
const RUN = { method: "POST", path: "/default-tags/apply$" };

test("a create names the keys that it overwrites, in the plan and in the apply", async () => {
  const { tf, mock } = await inProcess();
  await mock.seed("tenantDefaultTags", { tags: { kept: "1", owner: "a", site: "north" } });
  const plan = await tf.configure(set({ kept: "1", owner: "b" })).plan();
  expect(plan.changes[DEFAULTS].after).toMatchObject({ id: mock.tenantId, tenant_id: mock.tenantId });
  for (const { text } of [plan, await tf.apply({ plan })])
    expect(text).toContain("so owner is changed, site is removed.");
});

test("a set that cannot be read before the create is only a warning", async () => {
  const { tf, mock } = await inProcess();
  await mock.fault({ method: "GET", path: "/default-tags$", kind: "status", status: 403 });
  expect((await tf.configure(set({ a: "1" })).plan()).warnings.join()).toContain("could not be read");
});

test("an empty set is sent, and one that is emptied elsewhere is put back", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(set({}));
  await tf.expectEmptyPlan();
  await deploy(set({ a: "1" }));
  await mock.remove("tenantDefaultTags", "only");
  expect((await tf.apply()).actions).toEqual({ [DEFAULTS]: "update" });
  await deploy(applying({}));
  expect(await mock.objects("tenantDefaultTags")).toEqual([]);
  expect(await mock.writes()).not.toContain("POST /default-tags/apply");
});

test("the run adds missing keys to existing objects, after one that is under way", async () => {
  const { mock, deploy } = await inProcess({ operationTime: 60_000 });
  const { id } = await mock.seed("vpcs", { tags: { owner: "theirs" } });
  await deploy(applying({ owner: "a" }));
  await mock.call("POST", `/api/v1/tenants/${mock.tenantId}/default-tags/apply`);
  expect((await deploy(applying({ owner: "a", site: "north" }))).warnings).toEqual([]);
  expect(tagsOn(await mock.object("vpcs", id))).toEqual({ owner: "theirs", site: "north" });
  const runs = (await mock.requests()).filter(({ path }) => path.endsWith("/apply"));
  expect(runs.map(({ status }) => status)).toEqual([202, 202, 409, 202]);
});

test("a run that is refused during the create is a warning, and taints nothing", async () => {
  const { tf, deploy } = await inProcess({ defaultTagsRun: "forbidden" });
  expect((await deploy(applying({ a: "1" }))).warnings.join()).toContain("PERMISSION_DENIED");
  await tf.expectEmptyPlan();
});

test.each([
  ["failures", { defaultTagsRun: "failures" }, null, true, "and 2 more"],
  ["no result", { defaultTagsRun: "noResult" }, null, true, "did not say how the run went"],
  ["a 502", {}, { kind: "html" }, true, "may not have reached"],
  ["no answer", {}, { kind: "reset" }, true, "may not have reached"],
  ["no end", {}, { kind: "holdOperation" }, true, "timeouts.update"],
  ["a 422", { defaultTagsRun: "invalidDefaults" }, null, false, "The default tags are saved"],
  ["a 409 with no operation", { defaultTagsRun: "busyWithoutId" }, null, false, "APPLY_IN_PROGRESS"],
  ["a 500", {}, { kind: "status", status: 500 }, false, "The default tags are saved"],
  ["a failed operation", {}, { kind: "failOperation", error: "no room" }, false, "no room"],
])("after an update whose run meets %s, the tags are in state", async (_, settings, fault, ok, message) => {
  const { tf, mock, deploy } = await inProcess(settings);
  await mock.seed("vpcs", { count: 12 });
  await deploy(set({ a: "1" }));
  if (fault) await mock.fault({ ...RUN, ...fault });
  const result = await tf.configure(applying({ a: "2" })).run("apply");
  expect(result).toMatchObject({ ok, text: expect.stringContaining(message) });
  await tf.expectEmptyPlan();
});

test("another tenant's set is not imported, and is never emptied", async () => {
  const { tf, mock, signIn } = await inProcess();
  await signIn();
  tf.configure(set({ a: "1" }));
  expect(await tf.fails("plan", { import: { [DEFAULTS]: OTHER_TENANT } })).toContain("belongs to another tenant");
  await tf.apply();
  tf.configure({ ...set({ a: "1" }), provider: { tenant_id: OTHER_TENANT } });
  expect(await tf.fails("apply")).toContain("belongs to another tenant");
  await tf.fails("destroy", { refresh: false });
  expect(await mock.objects("tenantDefaultTags")).toMatchObject([{ tags: { a: "1" } }]);
  expect(await mock.control("GET", "/objects/tenantDefaultTags?tenant=other")).toEqual([]);
});

test.each([
  [{ "Request-ID": "1" }, "reserves this key"],
  [{ a: "å" }, "ASCII"],
  [{ a: null }, "null"],
  [Object.fromEntries([..."abcdefghijk"].map((key) => [key, "1"])), "at most 10"],
])("the tags %j are refused at validation", async (tags, message) => {
  const { tf } = await inProcess();
  expect(await tf.configure(set(tags)).fails("validate")).toContain(message);
});
