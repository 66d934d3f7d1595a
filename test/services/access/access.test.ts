import { expect, test } from "vitest";
import { inProcess, ref } from "../../support/in-process";
import { dropPrivateState, withUuids } from "../../support/vendor-state";
import { seedCluster } from "../kubernetes/seed";
import { documentWith, inDays } from "./cases";

const [KEY, POLICY, ATTACHMENT] = ["api_key", "iam_policy", "iam_policy_attachment"].map(
  (type) => `frostmoln_${type}.it`,
);
const BINDING = "frostmoln_workload_identity_binding.it";
const key = (values = {}) => ({ [KEY]: { name: "it", ...values } });
const policy = (values = {}) => ({ [POLICY]: { name: "it", document: documentWith("compute:*"), ...values } });
const scopes = ["compute:read"];

const bodiesOf = async (mock, method) =>
  (await mock.requests()).filter((request) => request.method === method).map(({ body }) => body);

async function withOldKey() {
  const run = await inProcess({ apiKeyScopesRetired: false });
  await run.deploy(key({ scopes }));
  await run.mock.set({ apiKeyScopesRetired: true });
  await run.mock.forgetRequests();
  return { ...run, stored: () => run.mock.object("apiKeys", run.tf.attributes(KEY).id) };
}

async function signedIn(settings = {}) {
  const run = await inProcess(settings);
  await run.signIn();
  return run;
}

test("a key whose answer is lost is named, and neither adopted nor made again", async () => {
  const { tf, mock } = await inProcess();
  await mock.fault({ method: "POST", path: "/api-keys$", kind: "reset", afterEffect: true });
  const text = await tf.configure(key()).fails("apply");
  const made = await mock.objects("apiKeys");
  expect(made).toHaveLength(1);
  expect(text).toContain(made[0].id);
  expect(tf.instances()).toEqual({});
});

test("the key is in state even if it cannot be read back, and no refresh blanks it", async () => {
  const { tf, mock, deploy } = await inProcess();
  await mock.fault({ method: "GET", path: "/api-keys/", kind: "status", status: 500, times: "always" });
  await deploy(key());
  await mock.heal();
  await deploy(key({ name: "renamed" }));
  expect(tf.attributes(KEY).key).toBe((await mock.objects("apiKeys"))[0].key);
});

test("an old key is renamed without its scopes being sent, and is imported with them", async () => {
  const { tf, mock, deploy, stored } = await withOldKey();
  await deploy(key({ name: "renamed", scopes }));
  expect(await bodiesOf(mock, "PATCH")).toEqual([{ name: "renamed" }]);
  const { id } = await stored();
  tf.forget(KEY);
  await tf.apply({ import: { [KEY]: id } });
  expect(tf.attributes(KEY)).toMatchObject({ scopes, key: null });
});

test("an old key's scopes in another order are no change", async () => {
  const { tf, mock } = await inProcess({ respell: true });
  const both = ["compute:read", "storage:read"];
  const { id } = await mock.seed("apiKeys", { name: "old", scopes: both });
  await tf.configure(key({ name: "old", scopes: both })).apply({ import: { [KEY]: id } });
  expect([tf.attributes(KEY).scopes, await mock.writes()]).toEqual([both.toReversed(), []]);
});

test("removed scopes stay null, with a warning that they work until [] is applied", async () => {
  const { tf, mock, deploy, stored } = await withOldKey();
  expect((await tf.configure(key()).plan()).text).toContain("Removing scopes does not take them");
  await tf.apply();
  expect([tf.attributes(KEY).scopes, (await stored()).scopes, await mock.writes()]).toEqual([null, scopes, []]);
  expect(await tf.plan()).toMatchObject({ actions: {}, text: expect.stringContaining("until scopes = [] is applied") });
  await deploy(key({ scopes: [] }));
  expect((await stored()).scopes).toBeUndefined();
  expect(await tf.plan()).toMatchObject({ actions: {}, warnings: [] });
});

test("a key is not destroyed for a replacement that has scopes or too distant an expiry", async () => {
  const { tf, mock } = await withOldKey();
  expect(await tf.fails("apply", { replace: [KEY] })).toContain("retired scopes");
  expect(await tf.configure(key({ expires_at: inDays(800) })).fails("apply")).toContain("at most two years");
  expect(await mock.writes()).toEqual([]);
  expect((await tf.configure(key({ expires_at: inDays(30) })).plan()).text).toContain("whatever uses it is refused");
});

test.each(["2027-02-30", "30/06/2027", "2027-06-30 12:00:00", "2027-06-30T12:00:00", "2027-06-30T24:00:00Z", ""])(
  "the expiry %j is refused at validation",
  async (expires_at) => {
    const { tf } = await inProcess();
    expect(await tf.configure(key({ expires_at })).fails("validate")).toContain("RFC 3339");
  },
);

test("a date is the end of its day, and other spellings of that instant change nothing", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(key({ expires_at: inDays(30) }));
  expect(await bodiesOf(mock, "POST")).toEqual([{ name: "it", expiresAt: `${inDays(30)}T23:59:59Z` }]);
  await tf.configure(key({ expires_at: `${inDays(31)}T01:59:59.5+02:00` })).expectEmptyPlan();
  expect(tf.attributes(KEY).expires_at).toBe(inDays(30));
});

test.each([
  ["expired", { expiresAt: "2020-01-01T00:00:00Z" }],
  ["revoked", { status: "revoked" }],
])("a refresh warns of a key that is %s, whose tags alone can still change", async (status, change) => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(key());
  await mock.patch("apiKeys", tf.attributes(KEY).id, change);
  expect((await tf.plan()).text).toContain(`The API key "it" is ${status}`);
  await deploy(key({ tags: { a: "b" } }));
  expect(await tf.configure(key({ name: "renamed" })).fails("apply")).toContain("Only the tags");
});

test.each([key(), policy()])("an object in the home tenant is not dropped from another's state", async (block) => {
  const { tf, mock, deploy } = await signedIn();
  await deploy(block);
  dropPrivateState(tf, { tenant_id: undefined });
  const { id: tenant_id } = (await mock.control("GET", "/tenants")).find(({ name }) => name === "other");
  expect(await tf.configure({ ...block, provider: { tenant_id } }).fails("plan")).toContain("in your home tenant");
  expect(await tf.fails("destroy", { refresh: false })).toContain("in your home tenant");
  expect(Object.keys(tf.instances())).toEqual(Object.keys(block));
});

test("an API key that writes a policy is told to sign in", async () => {
  const { tf } = await inProcess();
  expect(await tf.configure(policy()).fails("apply")).toContain("fm auth login");
});

test("the platform's rewriting of a document is no change, and neither is the user's reformatting", async () => {
  const { tf, mock, deploy } = await signedIn();
  const { id } = await mock.seed("vpcs");
  const rule = {
    targets: [`frn:network:*:${mock.tenantId}:vpcs/${id}`],
    operations: ["network:*"],
    access: "allow",
    constraints: { equals: { "frn:tenant": mock.tenantId } },
  };
  const written = [{ schemaVersion: "1", rules: [rule, { ...rule, constraints: {} }] }];
  const document = withUuids(JSON.stringify(written));
  await deploy(policy({ document }));
  await tf.expectEmptyPlan();
  await tf
    .configure(policy({ document: `\uFEFF${JSON.stringify(written, null, 2).replaceAll("\n", "\r\n")}` }))
    .expectEmptyPlan();
  await deploy(policy({ name: "renamed", document: JSON.stringify(written) }));
  expect(await bodiesOf(mock, "PATCH")).toEqual([{ name: "renamed" }]);
  expect(tf.attributes(POLICY).document).toBe(document);
});

test.each([
  (id) => ({ targets: [`frn:network:*:*:peerings/${id}`] }),
  (id) => ({ targets: [`frn:network:*:*:subnets/${id}`] }),
  (id) => ({ constraints: { equals: { "frn:owner": id } } }),
])("the two spellings of an ID differ where the platform does not respell them", async (place) => {
  const { tf, mock, deploy } = await signedIn();
  const rule = { access: "allow", operations: ["network:*"], targets: ["*"], ...place((await mock.seed("vpcs")).id) };
  const document = JSON.stringify({ schemaVersion: "1", rules: [rule] });
  await deploy(policy({ document }));
  expect((await tf.configure(policy({ document: withUuids(document) })).plan()).actions).toEqual({
    [POLICY]: "update",
  });
});

test.each([null, JSON.parse(documentWith("storage:*"))])("a document changed outside is put back", async (document) => {
  const { tf, mock, deploy } = await signedIn();
  await deploy(policy());
  await mock.patch("iamPolicies", tf.attributes(POLICY).id, { document });
  expect((await tf.apply()).actions).toEqual({ [POLICY]: "update" });
  expect((await mock.objects("iamPolicies"))[0].document.rules[0].operations).toEqual(["compute:*"]);
});

test.each([
  ["{", "not JSON"],
  [JSON.stringify(documentWith("compute:*")), "only once"],
  [documentWith("compute:*").replace('["*"]', '["frn:compute:sweden:*:instances/*"]'), "names a region"],
])("the document %s is refused at validation", async (document, cause) => {
  const { tf } = await inProcess();
  expect(await tf.configure(policy({ document })).fails("validate")).toContain(cause);
});

const attached = (attachee_type, attachee_id) => ({
  ...policy(),
  [ATTACHMENT]: { policy_id: ref(`${POLICY}.id`), attachee_type, attachee_id },
});

test("an attachment is saved even if the lookup after it fails", async () => {
  const { tf, mock, deploy } = await signedIn();
  const { id } = await mock.seed("iamGroups");
  mock.when({ method: "POST", path: "/attachments$" }, () =>
    mock.fault({ method: "GET", path: "/attachments$", kind: "status", status: 500, times: "always" }),
  );
  await deploy(attached("group", id));
  expect(tf.attributes(ATTACHMENT)).toMatchObject({ id: `${tf.attributes(POLICY).id}/group/${id}`, attached_at: null });
  await mock.heal();
  await tf.expectEmptyPlan();
});

test("an attachment is found on a later page of a server that ignores the filter, and is never shared", async () => {
  const { tf, mock, deploy } = await signedIn({ attachmentFilterIgnored: true, pageSize: 2 });
  await deploy(policy());
  const policyId = tf.attributes(POLICY).id;
  const groups = await mock.seed("iamGroups", { count: 6 });
  for (const { id } of groups.slice(0, 5))
    await mock.seed("iamPolicyAttachments", { policyId, attacheeType: "group", attacheeId: id });
  expect(await tf.configure(attached("group", groups[4].id)).fails("apply")).toContain("exists already");
  await deploy(attached("group", groups[5].id));
  await tf.expectEmptyPlan();
  tf.forget(ATTACHMENT);
  const wrong = { [ATTACHMENT]: `${policyId}/groups/${groups[5].id}` };
  expect(await tf.fails("plan", { import: wrong })).toContain('Did you mean "group"');
});

test.each([
  ["destroyed", () => ({})],
  ["replaced", (block) => block("other")],
])("a binding that is %s keeps its only policy, as the plan has said, until the way out is taken", async (_, next) => {
  const { tf, mock, deploy } = await signedIn();
  const cluster_id = (await seedCluster(mock)).id;
  const block = (namespace) => ({
    [BINDING]: { cluster_id, namespace, service_account: "app" },
    ...attached("workload_identity", ref(`${BINDING}.id`)),
  });
  await deploy(block("first"));
  const { id } = tf.attributes(BINDING);
  const bindings = async () => (await mock.objects("workloadIdentityBindings")).map((binding) => binding.id);

  tf.configure({ ...policy(), ...next(block) });
  expect((await tf.plan()).text).toContain("does not detach a binding's last policy");
  expect(await tf.fails("apply")).toContain("terraform state rm");
  expect([tf.attributes(ATTACHMENT).attachee_id, await bindings()]).toEqual([id, [id]]);

  tf.forget(ATTACHMENT);
  await tf.apply();
  expect(await bindings()).not.toContain(id);
  await tf.expectEmptyPlan();
});

test("the scopes keep their order, and lose the wildcard", async () => {
  const { tf, mock, deploy } = await inProcess();
  const body = {
    scopes: [{ scope: "z:a:b", description: "d" }, { scope: "*" }, { scope: "admin" }],
    operations: ["x"],
  };
  await mock.fault({ path: "/v1/scopes$", kind: "status", status: 200, body, times: "always" });
  await deploy({ "data.frostmoln_api_key_scopes.it": {} });
  expect(tf.attributes("data.frostmoln_api_key_scopes.it").scopes).toEqual([
    { scope: "z:a:b", service: "z", description: "d" },
    { scope: "admin", service: "admin", description: "" },
  ]);
});

const rule = (values) => [{ access: "allow", operations: ["compute:*"], targets: ["*"], ...values }];
const equals = { operator: "equals", key: "k", values: ["a"] };

test.each([
  [[], "needs a rule"],
  [rule({ access: "Allow" }), 'Did you mean "allow"'],
  [rule({ operations: [] }), "must not be empty"],
  [rule({ targets: ["frn:compute:sweden:*:instances/a:b"] }), "names a region"],
  [rule({ constraint: [{ ...equals, values: ["a", "b"] }] }), "exactly one value"],
  [rule({ constraint: [equals, equals] }), "twice"],
])("a policy document with %j is refused", async (rules, cause) => {
  const { tf } = await inProcess();
  expect(await tf.configure({ "data.frostmoln_iam_policy_document.it": { rule: rules } }).fails("validate")).toContain(
    cause,
  );
});
