import { expect, test } from "vitest";
import { inProcess } from "../../support/in-process";

const CREDENTIAL = "frostmoln_s3_credential.it";
const EPHEMERAL = `ephemeral.${CREDENTIAL}`;
const credential = (values = {}) => ({ [CREDENTIAL]: { name: "it", ...values } });

test("a credential whose answer is lost is named, and neither adopted nor made again", async () => {
  const { tf, mock } = await inProcess();
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  const text = await tf.configure(credential()).fails("apply");
  const made = await mock.objects("s3Credentials");
  expect(made).toHaveLength(1);
  expect(text).toContain(made[0].accessKeyId);
  expect(tf.instances()).toEqual({});
});

test("a secret that comes without an ID is saved, and its credential is never guessed by name", async () => {
  const { tf, mock } = await inProcess({ s3OmitsAccessKeyId: true });
  expect(await tf.configure(credential()).fails("apply")).toContain("without an ID");
  const [{ secretAccessKey }] = await mock.objects("s3Credentials");
  expect(tf.attributes(CREDENTIAL)).toMatchObject({ id: "", secret_access_key: secretAccessKey });
  await mock.forgetRequests();
  expect(await tf.fails("plan")).toContain("import it");
  expect(await tf.fails("destroy", { refresh: false })).toContain("import it");
  expect(await mock.writes()).toEqual([]);
});

test("a list in another order, or empty in place of null, makes no write", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(credential({ allowed_buckets: ["a", "b"] }));
  const before = tf.attributes(CREDENTIAL);
  await mock.forgetRequests();
  const lists = { allowed_buckets: ["b", "a"], allowed_actions: [] };
  expect((await deploy(credential(lists), { refresh: false })).text).toContain(
    "An empty allowed_actions allows everything",
  );
  expect(await mock.writes()).toEqual([]);
  expect(tf.attributes(CREDENTIAL)).toEqual({ ...before, allowed_actions: [] });
  await tf.expectEmptyPlan();
});

test("a reply's empty list changes nothing, and another list plans a replacement that says what is lost", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(credential({ allowed_buckets: ["a"] }));
  await mock.patch("s3Credentials", tf.attributes(CREDENTIAL).id, { allowedBuckets: [] });
  await tf.expectEmptyPlan();
  await mock.patch("s3Credentials", tf.attributes(CREDENTIAL).id, { allowedBuckets: ["b"] });
  expect((await tf.plan()).text).toMatch(/allowed_buckets changes.*its access key/s);
});

test("ip_whitelist is an error only for a create", async () => {
  const { tf, mock } = await inProcess();
  const ip_whitelist = ["192.0.2.1"];
  expect(await tf.configure(credential({ ip_whitelist })).fails("plan")).toContain("takes no ip_whitelist");
  const { accessKeyId } = await mock.seed("s3Credentials", { name: "it", ipWhitelist: ip_whitelist });
  expect((await tf.apply({ import: { [CREDENTIAL]: accessKeyId } })).text).toContain("could not be made again");
  await tf.fails("apply", { replace: [CREDENTIAL] });
  expect(await mock.writes()).toEqual([]);
  await tf.destroy();
  expect(await mock.objects("s3Credentials")).toEqual([]);
});

test("an old ip_whitelist in other spellings replaces nothing", async () => {
  const { tf, mock } = await inProcess({ respell: true });
  const ip_whitelist = ["2001:0DB8:0:0::1", "192.0.2.7/24"];
  const { accessKeyId } = await mock.seed("s3Credentials", { name: "it", ipWhitelist: ip_whitelist });
  await tf.configure(credential({ ip_whitelist })).apply({ import: { [CREDENTIAL]: accessKeyId } });
  expect(tf.attributes(CREDENTIAL).ip_whitelist).toEqual(["192.0.2.0/24", "2001:db8::1"]);
  await tf.expectEmptyPlan();
});

test("an ephemeral credential is made with its limits, and revoked when the run ends", async () => {
  const { tf, mock } = await inProcess();
  const deleted = [];
  mock.when({ method: "DELETE" }, async () => deleted.push(...(await mock.objects("s3Credentials"))));
  const { ephemeral } = await tf.configure({ [EPHEMERAL]: { allowed_buckets: ["a"] } }).plan();
  const { id, name, secret_access_key } = ephemeral[EPHEMERAL];
  expect(name).toMatch(/^terraform-ephemeral-/);
  expect(deleted).toMatchObject([{ accessKeyId: id, name, secretAccessKey: secret_access_key, allowedBuckets: ["a"] }]);
  expect(await mock.objects("s3Credentials")).toEqual([]);
});

test("an ephemeral credential whose answer is lost is revoked, and an old leftover is only named", async () => {
  const { tf, mock, sleep } = await inProcess();
  const { accessKeyId } = await mock.seed("s3Credentials", { name: "terraform-ephemeral-old" });
  await sleep(2 * 3_600_000);
  await mock.fault({ method: "POST", kind: "reset", afterEffect: true });
  const text = await tf.configure({ [EPHEMERAL]: {} }).fails("plan");
  expect(text).toContain("has been revoked");
  expect(text).toContain(accessKeyId);
  expect(await mock.objects("s3Credentials")).toMatchObject([{ accessKeyId }]);
});
