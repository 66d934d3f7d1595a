import { createHash } from "node:crypto";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { inProcess, UBUNTU } from "../../support/in-process";
import { editState } from "../../support/managed";
import { dropPrivateState } from "../../support/vendor-state";

const IMAGE = "frostmoln_image.it";
const UPLOAD = { method: "POST", path: "^/_uploads/" };

async function image(settings = {}) {
  const world = await inProcess({ operationTime: 5000, ...settings });
  const { tf, mock, file } = world;
  const values = { name: "it", source_file: file("disk.raw", "a disk"), disk_format: "raw" };
  const set = (changes = {}, others = {}) => tf.configure({ [IMAGE]: { ...values, ...changes }, ...others });
  const count = async (pattern) => (await mock.writes()).filter((write) => pattern.test(write)).length;
  return { ...world, values, set, count, state: () => tf.attributes(IMAGE) };
}

test.each([
  [{}, 0],
  [{ imageFormInCreate: false }, 1],
  [{ imageEtag: "opaque" }, 0],
])("with %j the file arrives whole, and %i more forms are asked for", async (settings, forms) => {
  const { tf, mock, set, state, count } = await image(settings);
  await set().apply();
  expect(state()).toMatchObject({ status: "active", size: 6, default_user: null, visibility: "private" });
  if (!settings.imageEtag) expect(state().checksum).toBe(createHash("md5").update("a disk").digest("hex"));
  expect(await count(/\/upload$/)).toBe(forms);
  expect(JSON.stringify([tf.instances(), await mock.writes()])).not.toContain("mock-signature");
});

test("min_disk_bytes follows min_disk_gb", async () => {
  const { set, state } = await image();
  await set({ min_disk_gb: 20 }).apply();
  expect(state().min_disk_bytes).toBe(19 * 2 ** 30);
  await set({ min_disk_gb: 100 }).apply();
  expect(state().min_disk_bytes).toBe(100_931_731_456);
});

test.each([
  [{ imageEtag: "wrong" }, /damaged on its way/, 0],
  [{ imageMaxBytes: 5 }, /6 bytes.*at most 5/, 0],
  [{ imageFormLifetime: 0 }, /expired/, 0],
  [{ imageUploads: false }, /switched off/, 0],
  [{ imageImportFailure: "declaredFormat" }, /not in the format that disk_format names/, 1],
  [{ imageImportFailure: "newCode" }, /quote "newCode"/, 1],
  [{ imageImportFailure: "" }, /quote "default"/, 1],
])("with %j the create fails at once, and the image is in state", async (settings, message, imports) => {
  const { tf, mock, set, state, count } = await image(settings);
  const { errors, elapsed } = await set().run("apply");
  expect(errors.join()).toMatch(message);
  expect(elapsed).toBeLessThan(20_000);
  expect(await count(/\/import$/)).toBe(imports);
  expect(await mock.objects("images")).toMatchObject([{ id: state().id }]);
  await tf.destroy();
});

test("an upload that breaks off is sent again, and one that is refused shows no part of the form", async () => {
  const { tf, mock, set } = await image();
  await mock.fault({ ...UPLOAD, kind: "reset", times: 2 });
  await set().apply();
  mock.intercept((request, proceed) => {
    const [signature] = /mock-signature-[\w-]+/.exec(request.path.startsWith("/_uploads") ? request.body : "") ?? [];
    const body = `<Error><Code>AccessDenied</Code><Message>bad ${signature}</Message></Error>`;
    return signature ? Promise.resolve({ status: 403, headers: {}, body }) : proceed();
  });
  expect(await tf.fails("apply", { replace: [IMAGE] })).toContain("HTTP 403: AccessDenied bad [redacted]");
});

test("images take turns to be converted, within the limit", async () => {
  const { tf, set, values, count } = await image({ operationTime: 120_000 });
  await set({}, { "frostmoln_image.other": { ...values, name: "other" } }).apply();
  expect(await count(/\/import$/)).toBeLessThan(16);
  await tf.destroy();
  const brief = { timeouts: { create: "1m" } };
  expect(
    await set(brief, { "frostmoln_image.other": { ...values, name: "other", ...brief } }).fails("apply"),
  ).toContain("still being converted after 1m");
  await tf.destroy();
});

test("a file that cannot be read warns in the plan, and fails a create before any write", async () => {
  const { mock, set, values } = await image();
  expect(await set({ source_file: dirname(values.source_file) }).fails("apply")).toContain("it is a directory");
  expect(await mock.writes()).toEqual([]);
  await set().apply();
  expect((await set({ source_file: `${values.source_file}.new`, allow_data_loss: true }).plan()).text).toMatch(
    /no such file.*old image is deleted/,
  );
});

test("a new path, a first hash and a removed one change only state", async () => {
  const { mock, set, file } = await image();
  await set().apply();
  await mock.forgetRequests();
  const source_file = file("moved.raw", "a disk");
  expect((await set({ source_file, allow_data_loss: true }).plan()).actions).toEqual({ [IMAGE]: "replace" });
  expect((await set({ source_file_hash: "1" }).apply()).warnings).toEqual([
    expect.stringContaining("not uploaded again"),
  ]);
  expect((await set({ source_file, source_file_hash: "1" }).apply()).warnings).toEqual([]);
  await set({ source_file }).apply();
  expect(await mock.writes()).toEqual([]);
});

test("a min_disk_gb that the platform has raised to the image's size warns, and plans nothing", async () => {
  const { tf, set, state } = await image({ imageVirtualSize: 9.5 * 2 ** 30 });
  await set({ min_disk_gb: 5 }).apply();
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [expect.stringContaining("raised it to 11")] });
  await set({ min_disk_gb: 20 }).apply();
  await set({ min_disk_gb: 15 }).apply();
  expect(state().min_disk_gb).toBe(15);
});

test("an empty description stays, and a removed description or user is cleared", async () => {
  const { tf, mock, set, state } = await image();
  await set({ description: "", os_distro: "debian", default_user: "admin" }).apply();
  await tf.expectEmptyPlan();
  await set({ description: "words", os_distro: "debian" }).apply();
  await set({ os_distro: "debian" }).apply();
  expect(JSON.stringify(await mock.object("images", state().id))).not.toMatch(/words|admin/);
  await tf.expectEmptyPlan();
});

test("an imported image takes its file on trust, once, and a public one is refused", async () => {
  const { tf, mock, set } = await image();
  expect(await set().fails("plan", { import: { [IMAGE]: UBUNTU } })).toContain("public images");
  const { id } = await mock.seed("images", { name: "it", diskFormat: "qcow2", osDistro: "debian" });
  await set({ source_file_hash: "1", os_distro: "debian" }).apply({ import: { [IMAGE]: id } });
  expect(await mock.writes()).toEqual([]);
  await tf.expectEmptyPlan();
  expect((await set({ source_file_hash: "2", os_distro: "debian", allow_data_loss: true }).plan()).actions).toEqual({
    [IMAGE]: "replace",
  });
});

test("an image that is in use or protected is not waited for", async () => {
  const { tf, mock, set, state } = await image();
  await set().apply();
  await mock.seed("instances", { imageId: state().id });
  expect(await tf.fails("destroy")).toContain("launched from it first");
  await mock.patch("images", state().id, { protected: true });
  const { errors, elapsed } = await tf.run("destroy");
  expect(errors.join()).toContain("protected");
  expect(elapsed).toBeLessThan(1000);
});

test("an image in the home tenant is reported, and not dropped", async () => {
  const { tf, mock, set, state, signIn } = await image();
  await set().apply();
  dropPrivateState(tf);
  const [, other] = await mock.control("GET", "/tenants");
  await signIn();
  set({}, { provider: { tenant_id: other.id } });
  expect(await tf.fails("apply")).toContain("in your home tenant");
  expect(state().id).toMatch(/^img_/);
});

test.each(["..", "../vpcs/1"])("the ID %s in state reaches no other object", async (id) => {
  const { tf, mock, set } = await image();
  await set().apply();
  editState(tf, IMAGE, { id });
  await mock.forgetRequests();
  await tf.fails("destroy", { refresh: false });
  expect(await mock.writes()).toEqual([]);
});
