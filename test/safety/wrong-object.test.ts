// State knows its tenant and its object, and a reply that is not understood proves no absence.
import { expect, test } from "vitest";
import { CASES } from "../suite/cases";
import { begin, forEveryType } from "../suite/subject";
import { inProcess } from "../support/in-process";
import { dropPrivateState } from "../support/vendor-state";

async function created(typeCase) {
  const subject = await begin(typeCase);
  await subject.tf.apply();
  await subject.mock.forgetRequests();
  return subject;
}

forEveryType(
  "another tenant's key changes nothing",
  async (typeCase) => {
    const { tf, mock, address, configure, updates, together = {} } = await created(typeCase);
    const before = tf.instances();
    const other = await mock.otherTenant();
    const provider = { api_key: other.apiKey };
    const bothTenants = new RegExp(`in tenant ${mock.tenantId}.*works in tenant ${other.tenantId}`);
    expect(await configure({}, { provider }).fails("apply")).toMatch(bothTenants);
    expect(await tf.fails("destroy", { refresh: false })).toMatch(bothTenants);
    expect(await tf.fails("plan", { refresh: false, replace: [address] })).toMatch(bothTenants);
    await configure(Object.assign({ ...updates }, ...Object.values(together)), { provider }).run("apply", {
      refresh: false,
    });
    expect([tf.attributes(address), await mock.writes()]).toEqual([before[address].attributes, []]);
  },
  // A tag color belongs to an organization, which its ID names.
  ({ name }) => name !== "tag_color",
);

const BUCKET = "frostmoln_bucket.it";
const bucket = { [BUCKET]: { name: "data" } };

test("older state learns its tenant at its first good read", async () => {
  const { tf, mock, deploy } = await inProcess();
  await deploy(bucket);
  dropPrivateState(tf);
  await tf.apply();
  const { apiKey: api_key } = await mock.otherTenant();
  expect(await tf.configure({ ...bucket, provider: { api_key } }).fails("plan")).toContain("belongs to another tenant");
});

test("older state goes by its tenant_id", async () => {
  const { tf, mock, configure } = await created(CASES.postgres_instance);
  dropPrivateState(tf);
  const { apiKey: api_key } = await mock.otherTenant();
  expect(await configure({}, { provider: { api_key } }).fails("plan")).toContain("belongs to another tenant");
});

test("older state with no tenant does not delete another tenant's bucket of its name, whenever that was made", async () => {
  for (const isOlder of [true, false]) {
    const { tf, mock, deploy, sleep } = await inProcess();
    const other = await mock.otherTenant();
    if (isOlder) await other.seed("buckets", { name: "data" });
    await sleep(60_000);
    await deploy(bucket);
    await sleep(60_000);
    if (!isOlder) await other.seed("buckets", { name: "data" });
    dropPrivateState(tf);
    await tf.configure({ ...bucket, provider: { api_key: other.apiKey } }).run("destroy");
    expect(await other.objects("buckets")).toHaveLength(1);
  }
});

test("the record of the tenant opens as it is stored", async () => {
  const { tf, deploy } = await inProcess();
  await deploy(bucket);
  const stored = Buffer.from('{"tenant_v1":"InRlbl9lbHNld2hlcmUi"}');
  tf.setState({ [BUCKET]: { ...tf.instances()[BUCKET], private: stored } });
  expect(await tf.fails("plan")).toContain("It is in tenant ten_elsewhere");
});

const KEYED_WITH_A_MARK =
  "bucket ssh_key messaging_vhost messaging_user messaging_permission lb_health_monitor appgw_waf_rule appgw_waf_exclusion";

forEveryType(
  "a later object with its key is not ours",
  async (typeCase) => {
    for (const step of ["refresh", "update", "delete"]) {
      const { tf, mock, address, state, find, configure, updates } = await created(typeCase);
      const theirs = await find();
      await mock.remake(
        typeCase.kind,
        typeCase.name === "ssh_key" ? theirs.name : String(typeCase.key?.(state()) ?? state().id ?? state().name),
      );
      if (step === "refresh") {
        const { actions, text } = await tf.plan();
        expect(actions).toEqual({ [address]: "create" });
        expect(text).toMatch(/another has taken its place.*terraform import/s);
        expect(await tf.fails("apply")).toContain("exists already");
      }
      if (step === "update") await configure(updates).run("apply", { refresh: false });
      if (step === "delete") expect((await tf.destroy({ refresh: false })).text).toContain("left alone");
      expect(await mock.writes(), step).toEqual([]);
    }
  },
  ({ name }) => KEYED_WITH_A_MARK.split(" ").includes(name),
);

const SETTINGS =
  "bucket_cors_configuration bucket_lifecycle_configuration container_registry_retention tenant_default_tags";

forEveryType(
  "-replace under create_before_destroy leaves the successor",
  async (typeCase) => {
    const { tf, address, configure, find } = await created(typeCase);
    await configure({ lifecycle: { create_before_destroy: true } }).apply({ replace: [address] });
    expect(await find()).toBeTruthy();
    await tf.expectEmptyPlan();
  },
  ({ name }) => [...SETTINGS.split(" "), "public_ip_association"].includes(name),
);

test.each([
  ["webserver_domain", "/domains$", "domains"],
  ["security_group_rule", "/security-groups/[^/]+$", "rules"],
  ["appgw_backend", "/backends$", "backends"],
  ["appgw_waf_rule", "/draft$", "rules"],
  ["appgw_waf_exclusion", "/draft$", "exclusions"],
  ["vpc_route", "/routes$", "routes"],
  ["volume_attachment", "/volumes/[^/]+$", "attachments"],
  ["iam_policy_attachment", "/attachments$", "attachments"],
  ["container_registry_cache", "/caches$", "data"],
  ["bucket_cors_configuration", "/cors$", "rules"],
])("the list of a %s under another key proves no absence", async (name, path, key) => {
  const { tf, mock } = await created(CASES[name]);
  await mock.fault({ kind: "editReply", method: "GET", path, rename: { [key]: "rows" }, times: "always" });
  expect(await tf.fails("plan")).toContain("does not show what exists");
});

test("a list that says there is more proves no absence", async () => {
  const { tf, mock } = await created(CASES.webserver_domain);
  const list = { method: "GET", path: "/domains$", times: "always" };
  await mock.fault(
    { ...list, kind: "editReply", set: { hasMore: true, totalCount: null, total: null } },
    { ...list, kind: "cutList", rows: 0 },
  );
  expect(await tf.fails("plan")).toContain("it says that there is more");
});

test.each([3, 12])("%i gateways that only deletedAt marks as deleted are all gone", async (count) => {
  const { tf, mock, values, deploy } = await begin(CASES.application_gateway);
  const addresses = Array.from({ length: count }, (_, index) => `frostmoln_application_gateway.n${index}`);
  await deploy(Object.fromEntries(addresses.map((address) => [address, values])));
  for (const address of addresses)
    await mock.patch("applicationGateways", tf.attributes(address).id, { deletedAt: "2026-11-02T00:00:00Z" });
  expect((await tf.plan()).actions).toEqual(Object.fromEntries(addresses.map((address) => [address, "create"])));
});
