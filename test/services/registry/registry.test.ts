import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

const REGISTRY = "frostmoln_container_registry.it";
const CACHE = "frostmoln_container_registry_cache.it";
const CREDENTIAL = "frostmoln_container_registry_credential.it";
const RETENTION = "frostmoln_container_registry_retention.it";
const OTHER_TENANT = "22222222-0000-4000-8000-000000000002";
const LOGIN = { username: "me", password_wo: "marked-password", password_wo_version: "1" };

async function enabled(settings = {}) {
  const world = await inProcess(settings);
  await world.mock.seed("containerRegistries", { tags: { theirs: "1" } });
  return world;
}

test("a registry that is enabled already is taken over with its tags, and a destroy leaves it", async () => {
  const { tf, mock, deploy } = await enabled();
  await deploy({ [REGISTRY]: { tags: { ours: "1" } } });
  expect(tf.attributes(REGISTRY).tags_all).toEqual({ theirs: "1", ours: "1" });
  await mock.forgetRequests();
  expect((await tf.destroy()).text).toContain("so does billing");
  expect(await mock.writes()).toEqual([]);
});

test("an answer that does not say whether the registry or its policy exists drops nothing", async () => {
  const { tf, mock, deploy } = await enabled();
  await deploy({ [REGISTRY]: {}, [RETENTION]: { keep_last_tagged: 5 } });
  await mock.fault({ method: "GET", path: "/registry/", kind: "status", status: 200, body: {}, times: "always" });
  const text = await tf.fails("plan");
  for (const field of ["enabled", "configured"]) expect(text).toContain(`field ${field} is missing`);
});

test("a change of tags leaves the endpoint and the namespaces known", async () => {
  const { tf, deploy } = await enabled();
  const both = (tags) => ({ [REGISTRY]: { tags }, [CREDENTIAL]: { name: "it", tags } });
  await deploy(both({ a: "1" }));
  const { changes } = await tf.configure(both({ a: "2" })).plan();
  const { endpoint, namespace } = tf.attributes(REGISTRY);
  expect(changes[REGISTRY].after).toMatchObject({ endpoint, namespace });
  expect(changes[CREDENTIAL].after).toMatchObject({ endpoint, namespaces: [namespace] });
});

test("tags that cannot be read are kept, and not written over", async () => {
  const { tf, mock, deploy } = await inProcess({ registryTagsUnavailable: true });
  const all = (tags) => ({
    [REGISTRY]: { tags },
    [CACHE]: { upstream: "quay", tags, depends_on: [REGISTRY] },
    [CREDENTIAL]: { name: "it", tags, depends_on: [REGISTRY] },
  });
  await deploy(all({ a: "1" }));
  expect(await tf.plan()).toEqual(expect.objectContaining({ actions: {} }));
  await mock.forgetRequests();
  expect(await tf.configure(all({ a: "2" })).fails("apply")).toContain("tags cannot be read just now");
  expect(await mock.writes()).toEqual([]);
});

test("without a registry, a cache and a credential are not taken for gone", async () => {
  const { tf, mock, deploy } = await enabled();
  await deploy({ [CACHE]: { upstream: "quay" }, [CREDENTIAL]: { name: "it" } });
  await mock.remove("containerRegistries", "only");
  expect(await tf.fails("plan")).toContain("Add a frostmoln_container_registry");
  await tf.fails("destroy", { refresh: false });
  expect(Object.keys(tf.instances())).toHaveLength(2);
});

test("an imported cache takes its credentials into state with no request, and later changes replace it", async () => {
  const { tf, mock } = await enabled();
  await mock.seed("registryCaches", { upstream: "ghcr" });
  const imported = await tf
    .configure({ [CACHE]: { upstream: "ghcr", ...LOGIN } })
    .apply({ import: { [CACHE]: "ghcr" } });
  expect(imported).toMatchObject({ actions: { [CACHE]: "update" }, text: expect.stringContaining("taken on trust") });
  expect(await mock.writes()).toEqual([]);
  const rotated = await tf.configure({ [CACHE]: { upstream: "ghcr", ...LOGIN, password_wo_version: "2" } }).apply();
  expect(rotated.text).toContain("loses its cached images");
  expect(await mock.objects("registryCaches")).toMatchObject([{ username: "me", password: "marked-password" }]);
  expect(JSON.stringify(tf.instances())).not.toContain("marked-password");
});

test.each([
  [{ username: "me" }, "Set password_wo or password too"],
  [{ password: "secret" }, "Set username too"],
  [{ upstream: "qauy" }, 'Did you mean "quay"'],
  [{ upstream: "dockerhub" }, "needs a username and a password"],
])("a cache is not destroyed for a create that would fail: %j", async (changes, words) => {
  const { tf, mock, deploy } = await enabled();
  await deploy({ [CACHE]: { upstream: "ghcr" } });
  await mock.forgetRequests();
  expect(await tf.configure({ [CACHE]: { upstream: "ghcr", ...changes } }).fails("apply")).toContain(words);
  expect(await mock.writes()).toEqual([]);
});

test("a credential without its secret is tainted, and one whose answer is unreadable is named", async () => {
  const { tf, mock } = await enabled({ registryOmitsSecret: true });
  expect(await tf.configure({ [CREDENTIAL]: { name: "it" } }).fails("apply")).toContain("did not give its secret");
  await mock.set({ registryOmitsSecret: false });
  expect((await tf.apply()).actions).toEqual({ [CREDENTIAL]: "replace" });
  expect(await mock.objects("registryCredentials")).toMatchObject([{ secret: tf.attributes(CREDENTIAL).secret }]);

  await tf.destroy();
  await mock.fault({ method: "POST", kind: "html", status: 201, afterEffect: true });
  const text = await tf.fails("apply");
  expect(text).toContain(`credential.NAME ${(await mock.objects("registryCredentials"))[0].id}`);
});

test("a credential's 64-bit ID keeps every digit, and an import leaves its secret null", async () => {
  const { tf, mock, deploy } = await enabled({ registryLargeCredentialIds: true });
  await deploy({ [CREDENTIAL]: { name: "it" } });
  const [{ id }] = await mock.objects("registryCredentials");
  expect([Number.isSafeInteger(Number(id)), tf.attributes(CREDENTIAL).id]).toEqual([false, id]);
  tf.forget(CREDENTIAL);
  await tf.apply({ import: { [CREDENTIAL]: id } });
  expect(tf.attributes(CREDENTIAL).secret).toBeNull();
  await tf.destroy();
  expect(await mock.objects("registryCredentials")).toEqual([]);
});

test("a retention rule warns when it is new or lower, and a policy that is there is overwritten with a word", async () => {
  const { tf, mock, deploy } = await enabled();
  await mock.seed("registryRetentions", { keepLastTagged: 99 });
  expect((await deploy({ [RETENTION]: { keep_last_tagged: 10 } })).text).toMatch(/will delete images.*= 99/s);
  const plan = (values) => tf.configure({ [RETENTION]: values }).plan();
  expect((await plan({ keep_last_tagged: 11 })).warnings).toEqual([]);
  expect((await plan({ keep_last_tagged: 9 })).text).toContain("keep_last_tagged is new or lower");
  expect((await plan({ delete_untagged_after_days: 9 })).text).toContain("delete_untagged_after_days is new or lower");
  expect(await tf.configure({ [RETENTION]: {} }).fails("validate")).toContain("needs a rule");
});

test("a policy with foreign rules is overwritten, and one without a registry is gone", async () => {
  const { tf, mock, deploy } = await enabled();
  await deploy({ [RETENTION]: { keep_last_tagged: 10 } });
  await mock.patch("registryRetentions", "only", { unrecognized: true });
  expect((await tf.apply()).actions).toEqual({ [RETENTION]: "update" });
  await tf.expectEmptyPlan();
  await mock.remove("containerRegistries", "only");
  expect((await tf.plan()).actions).toEqual({ [RETENTION]: "create" });
  await tf.destroy({ refresh: false });
});

test("one tenant's retention policy is never written to another", async () => {
  const { tf, mock, deploy, signIn } = await enabled();
  await deploy({ [RETENTION]: { keep_last_tagged: 10 } });
  await signIn();
  await mock.forgetRequests();
  tf.configure({ [RETENTION]: { keep_last_tagged: 1 }, provider: { tenant_id: OTHER_TENANT } });
  expect(await tf.fails("plan")).toContain("belongs to another tenant");
  for (const command of ["apply", "destroy"]) await tf.fails(command, { refresh: false });
  expect((await mock.writes()).filter((write) => write.includes("/registry"))).toEqual([]);
});
