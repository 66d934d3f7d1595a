import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";

const SECRET = "frostmoln_secret.it";
const EPHEMERAL = `ephemeral.${SECRET}`;
const secret = (values = {}) => ({ [SECRET]: { name: "app/token", secret_value: "first", ...values } });
const writeOnly = (value, version) =>
  secret({ secret_value: undefined, secret_value_wo: value, secret_value_wo_version: version });

async function withSecret(block = secret()) {
  const run = await inProcess();
  await run.deploy(block);
  await run.mock.forgetRequests();
  const { id } = run.tf.attributes(SECRET);
  const deleteOutside = () => run.mock.call("DELETE", `/api/v1/tenants/${run.mock.tenantId}/secrets/${id}`);
  return { ...run, id, deleteOutside, stored: () => run.mock.object("secrets", id) };
}

test.each([
  [{ secret_value: "" }, "must not be empty"],
  [{ secret_value: " \n" }, "is blank"],
  [{ secret_value_wo: "x", secret_value_wo_version: "1" }, "Both"],
  [{ recovery_window_days: 31 }, "0 to 30"],
])("%j is refused at validation", async (values, cause) => {
  const { tf } = await inProcess();
  expect(await tf.configure(secret(values)).fails("validate")).toContain(cause);
});

test("only an imported secret may be configured without a value", async () => {
  const { tf, mock, id } = await withSecret();
  tf.configure(secret({ secret_value: undefined }));
  expect(await tf.fails("plan")).toContain("has no value");
  tf.forget(SECRET);
  expect(await tf.fails("plan")).toContain("has no value");
  expect((await tf.apply({ import: { [SECRET]: id } })).actions).toEqual({});
  expect(await tf.fails("plan", { replace: [SECRET] })).toContain("has no value");
  expect(await mock.writes()).toEqual([]);
});

test("a write-only value is written once for each version, and is never stored", async () => {
  const { tf, mock, id, deploy, stored } = await withSecret();
  expect((await deploy(writeOnly("first", "1"))).actions).toEqual({ [SECRET]: "update" });
  await mock.patch("secrets", id, { secretValue: "outside" });
  await tf.configure(writeOnly("unsent", "1")).expectEmptyPlan();
  await deploy({ [SECRET]: { ...writeOnly("unsent", "1")[SECRET], description: "new" } });
  await deploy(writeOnly("second", "2"));
  expect((await stored()).versions).toEqual(["first", "first", "outside", "second"]);
  expect(tf.attributes(SECRET)).toMatchObject({ secret_value: null, secret_value_wo: null, current_version: 4 });
});

test("a plain value that was changed outside is put back", async () => {
  const { tf, mock, id, stored } = await withSecret();
  await mock.patch("secrets", id, { secretValue: "outside" });
  await tf.apply();
  expect((await stored()).secretValue).toBe("first");
});

test("an import stores no value, and writes none that the secret has already", async () => {
  const { tf, id, stored } = await withSecret();
  tf.forget(SECRET);
  expect((await tf.plan({ import: { [SECRET]: id } })).changes[SECRET].before.secret_value).toBeNull();
  await tf.apply({ import: { [SECRET]: id } });
  expect((await stored()).versions).toEqual(["first"]);
  await tf.expectEmptyPlan();
});

test.each([secret({ secret_value: "second" }), writeOnly("second", "1")])(
  "a value whose answer is lost is confirmed by a read, and not sent again",
  async (block) => {
    const { mock, deploy, stored } = await withSecret();
    await mock.fault({ method: "PUT", kind: "reset", afterEffect: true });
    await deploy(block);
    expect((await stored()).versions).toEqual(["first", "second"]);
  },
);

test("someone else's new version is not taken for a value that never arrived", async () => {
  const { tf, mock, id, stored } = await withSecret(writeOnly("first", "1"));
  await mock.fault({ method: "PUT", kind: "reset" });
  mock.when({ method: "PUT" }, () => mock.patch("secrets", id, { secretValue: "outside" }));
  expect(await tf.configure(writeOnly("second", "2")).fails("apply")).toContain("not sent again");
  await tf.apply();
  expect((await stored()).versions).toEqual(["first", "outside", "second"]);
});

test("a secret that was deleted outside draws a warning, and can be destroyed", async () => {
  const { tf, deleteOutside } = await withSecret();
  await deleteOutside();
  expect(await tf.plan()).toMatchObject({
    actions: {},
    text: expect.stringMatching(/cannot be read.*holds its name/s),
  });
  await tf.destroy();
  expect(tf.instances()).toEqual({});
});

test.each([
  { kind: "reset", afterEffect: true },
  { kind: "reset" },
  { kind: "status", status: 404, body: { code: "not_found", message: "no such secret" } },
])("a delete that meets %j still ends with the secret pending deletion", async (fault) => {
  const { tf, mock, stored } = await withSecret();
  await mock.fault({ method: "DELETE", ...fault });
  await tf.destroy();
  expect((await stored()).status).toBe("pendingDeletion");
});

test("the plan of a destroy, and the error of a create after it, explain the recovery window", async () => {
  const { tf } = await withSecret();
  expect((await tf.destroy()).text).toContain("recovery window of 7 days");
  const text = await tf.fails("apply");
  expect(text).toContain("recovery window");
  expect(text).not.toContain("terraform import");
});

test("a secret is not deleted for a replacement whose name will not be free", async () => {
  const { tf, mock } = await withSecret();
  await mock.seed("secrets", { name: "taken" });
  expect(await tf.fails("apply", { replace: [SECRET] })).toContain("recovery window of 7 days");
  expect(await tf.configure(secret({ name: "taken", allow_data_loss: true })).fails("apply")).toContain("is not free");
  expect(await mock.writes()).toEqual([]);
});

test("a window of 0 days is not trusted to free the name at once", async () => {
  const { tf, mock } = await withSecret(secret({ recovery_window_days: 0 }));
  expect(await tf.fails("plan", { replace: [SECRET] })).toContain(
    "Nothing shows that a recovery window of 0 days frees",
  );
  expect(await mock.writes()).toEqual([]);
  expect((await tf.destroy()).text).toContain("may stay taken");
});

test("what is fixed at creation keeps its value when unset, and changes only with the name", async () => {
  const { tf, mock, deploy } = await withSecret(secret({ max_versions: 3 }));
  await tf.configure(secret()).expectEmptyPlan();
  expect(await tf.configure(secret({ max_versions: 5 })).fails("plan")).toContain("cannot be changed");
  expect(await tf.fails("apply")).toContain("new name");
  expect(await mock.writes()).toEqual([]);
  expect((await deploy(secret({ name: "other", content_type: "a/b", allow_data_loss: true }))).text).toContain(
    "every version of its value",
  );
  expect(tf.attributes(SECRET)).toMatchObject({ content_type: "a/b", max_versions: 10, recovery_window_days: 7 });
});

test("the last tag is removed with an empty set, and no value", async () => {
  const { mock, deploy } = await withSecret(secret({ tags: { a: "b" } }));
  await deploy(secret());
  expect((await mock.requests()).find(({ method }) => method === "PUT").body).toEqual({ tags: {} });
});

test("the data source has no value", async () => {
  const { tf, id, deploy } = await withSecret();
  await deploy({ ...secret(), [`data.${SECRET}`]: { id } });
  const attributes = tf.attributes(`data.${SECRET}`);
  expect(attributes).toMatchObject({ name: "app/token", current_version: 1, description: null, tags: null });
  expect(JSON.stringify(attributes)).not.toContain("first");
});

test("the ephemeral resource reads by ID, also in the apply that makes the secret, and by name", async () => {
  const { tf, deploy } = await inProcess();
  const byId = await deploy({ ...secret(), [EPHEMERAL]: { id: ref(`${SECRET}.id`) } });
  const byName = await deploy({ ...secret(), [EPHEMERAL]: { name: "app/token" } });
  const { id } = tf.attributes(SECRET);
  for (const { ephemeral } of [byId, byName])
    expect(ephemeral[EPHEMERAL]).toMatchObject({ id, name: "app/token", secret_value: "first", current_version: 1 });
});

test("the ephemeral resource says why it has no value", async () => {
  const { tf, mock, id, deleteOutside } = await withSecret();
  const open = (values) => tf.configure({ ...secret(), [EPHEMERAL]: values }).fails("plan");
  expect(await open({})).toContain("exactly one");
  expect(await open({ id, name: "app/token" })).toContain("exactly one");
  expect(await open({ name: "app/tokn" })).toContain('Did you mean "app/token"');
  await mock.set({ secretsReturnValue: false });
  expect(await open({ id })).toContain("without its value");
  await deleteOutside();
  expect(await open({ id })).toContain("It has been deleted, so");
});

test("many values by name share one list, and one that is made after it is still found", async () => {
  const { mock, deploy } = await inProcess();
  const seeded = await mock.seed("secrets", { count: 30 });
  const values = Object.fromEntries(seeded.map(({ name }, n) => [`${EPHEMERAL}${n}`, { name }]));
  const lists = async () =>
    (await mock.requests()).filter(({ method, path }) => method === "GET" && path.endsWith("/secrets"));
  await deploy(values);
  expect(await lists()).toHaveLength(1);

  mock.when({ method: "GET", path: "/secrets$", afterEffect: true }, () => mock.seed("secrets", { name: "late" }));
  const { ephemeral } = await deploy({ [EPHEMERAL]: { name: "late" } });
  expect(Object.values(ephemeral)).toMatchObject([{ name: "late" }]);
});
