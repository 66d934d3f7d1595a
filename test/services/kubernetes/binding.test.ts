import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";
import { dropPrivateState } from "../../support/vendor-state";
import { seedCluster } from "./seed";

const BINDING = "frostmoln_workload_identity_binding.it";
const OTHER_TENANT = "22222222-0000-4000-8000-000000000002";

async function withOldBinding() {
  const world = await inProcess({ bindingScopesRetired: false });
  const values = { cluster_id: (await seedCluster(world.mock)).id, namespace: "a", service_account: "b" };
  const configure = (changes = {}, others = {}) =>
    world.tf.configure({ [BINDING]: { ...values, scopes: ["storage:read"], ...changes }, ...others });
  await configure().apply();
  await world.mock.set({ bindingScopesRetired: true });
  await world.mock.forgetRequests();
  return { ...world, configure };
}

test("old scopes survive a change of tags, and replies that hide them", async () => {
  const { tf, mock, configure } = await withOldBinding();
  await mock.set({ bindingScopesHidden: true });
  await configure({ tags: { a: "1" } }).apply();
  expect(await mock.objects("workloadIdentityBindings")).toMatchObject([
    { scopes: ["storage:read"], tags: { a: "1" } },
  ]);
  await tf.expectEmptyPlan();
});

test("a binding with retired scopes is not destroyed for a create that would be refused", async () => {
  const { mock, configure } = await withOldBinding();
  expect(await configure({ namespace: "c" }).fails("apply")).toContain("has retired scopes");
  expect(await mock.writes()).toEqual([]);
  const lenient = configure({ namespace: "c" }, { provider: { strict_replacement: false } });
  expect((await lenient.plan()).text).toContain("will probably refuse these scopes");
});

test("dropping the last grant warns, and its refusal says what to do", async () => {
  const { tf, configure } = await withOldBinding();
  expect((await configure({ scopes: null }).plan()).text).toContain("loses its scopes");
  expect(await tf.fails("apply")).toContain("Attach a policy in one apply");
  expect(await configure({ scopes: [] }).fails("validate")).toContain("must not be empty");
});

test("a binding in the home tenant is not dropped from the state of another", async () => {
  const { tf, mock, configure, signIn } = await withOldBinding();
  dropPrivateState(tf, { tenant_id: null });
  await signIn();
  configure({}, { provider: { tenant_id: OTHER_TENANT } });
  expect(await tf.fails("plan")).toContain("but in your home tenant");
  await tf.fails("destroy", { refresh: false });
  await mock.remove("workloadIdentityBindings", tf.attributes(BINDING).id);
  expect((await tf.plan()).actions).toEqual({ [BINDING]: "create" });
});
