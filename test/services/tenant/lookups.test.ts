import { expect, test } from "vitest";
import { nextRoot, root } from "../../../src/mock/services/tenant/certificates";
import { inProcess } from "../../support/in-process";

const [BUNDLE, QUOTAS, DEFAULTS] = ["ca_bundle", "tenant_quotas", "tenant_default_tags"].map(
  (type) => `data.frostmoln_${type}.it`,
);

test("the bundle is described from its certificates, and must be exactly the expected ones", async () => {
  const { tf, deploy } = await inProcess({ caBundle: "two" });
  await deploy({ [BUNDLE]: {} });
  const { pem, fingerprints, certificates } = tf.attributes(BUNDLE);
  expect(pem).toBe(root + nextRoot);
  expect(certificates[0]).toEqual({
    subject: "CN=Mock Root 1,O=Mock\\, for tests,C=SE",
    fingerprint_sha256: "6e1d1c598fd0d9643af863212919abee8e90deef2e07848d0e85c0583462cb71",
    not_before: "2020-01-01T00:00:00Z",
    not_after: "2120-01-01T00:00:00Z",
  });
  const expecting = (...expected_fingerprints) => tf.configure({ [BUNDLE]: { expected_fingerprints } });
  await expecting(fingerprints[1].toUpperCase().match(/../g).join(":"), fingerprints[0]).apply();
  expect(await expecting(fingerprints[0]).fails("plan")).toContain("not the expected one");
  expect(await expecting().fails("validate")).toContain("empty set");
  expect(await expecting("abc").fails("validate")).toContain("64 hexadecimal digits");
});

test.each([
  ["empty", "no certificate"],
  ["intermediate", "not a self-signed CA"],
  ["notCa", "not a self-signed CA"],
  ["otherText", "something other than certificates"],
  ["headers", "something other than certificates"],
  ["wrongFingerprint", "not the ones that the platform lists"],
  ["unavailable", "CA_BUNDLE_UNAVAILABLE"],
])("the bundle %s is refused", async (caBundle, message) => {
  const { tf } = await inProcess({ caBundle });
  expect(await tf.configure({ [BUNDLE]: {} }).fails("plan")).toContain(message);
});

test("a bundle with CRLF line ends reads the same, and an expired root is a warning", async () => {
  const { tf, mock, deploy } = await inProcess({ caBundle: "expired" });
  expect((await deploy({ [BUNDLE]: {} })).text).toContain("expired at 2020-01-01T00:00:00Z");
  const { pem, fingerprints } = tf.attributes(BUNDLE);
  const certificates = [{ fingerprintSha256: fingerprints[0] }];
  const body = { pem: `\ufeff\r\n${pem.replaceAll("\n", "\r\n")}`, certificates };
  await mock.fault({ path: "ca-bundle", kind: "status", status: 200, body, times: "always" });
  await tf.apply();
  expect(tf.attributes(BUNDLE).pem).toBe(pem);
});

test("quotas join three answers, keep an unknown use null, and need all three", async () => {
  const extraQuotaRows = [{ resourceType: "gpu", limit: 0, used: 0, unit: "cards" }];
  const { tf, mock, deploy } = await inProcess({ quota: { vcpus: 8 }, sendImageUsage: false, extraQuotaRows });
  await mock.seed("instances");
  await deploy({ [QUOTAS]: {} });
  expect(tf.attributes(QUOTAS).quotas).toMatchObject({
    vcpu: { limit: 8, used: 1, unit: "count" },
    gpu: { limit: 0, used: 0, unit: "cards" },
    registry_storage: { used: null },
    image: { limit: 20, used: null, unit: "count" },
    image_storage: { limit: 500, used: null, unit: "gb" },
  });
  await mock.fault({ path: "/quotas/usage$", kind: "status", status: 403 });
  expect(await tf.fails("plan")).toContain("Cannot look up quotas");
});

test("default tags are looked up in the provider's tenant, or in the one that is named", async () => {
  const { tf, mock, deploy, signIn } = await inProcess();
  await signIn();
  await mock.seed("tenantDefaultTags", { tags: { a: "1" } });
  await deploy({ [DEFAULTS]: {} });
  expect(tf.attributes(DEFAULTS)).toEqual({ tenant_id: mock.tenantId, tags: { a: "1" } });
  await deploy({ [DEFAULTS]: { tenant_id: "22222222-0000-4000-8000-000000000002" } });
  expect(tf.attributes(DEFAULTS).tags).toEqual({});
});
