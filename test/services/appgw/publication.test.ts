import { expect, test } from "vitest";
import { ref } from "../../support/in-process";
import { denying } from "./set-up";
import { withGateway } from "./world";

const PUBLICATION = "frostmoln_appgw_waf_policy_publication.it";
const RULE = "frostmoln_appgw_waf_rule.it";
const PUBLISHES = { method: "POST", path: "/publish$" };

async function withPolicy(settings = {}) {
  const world = await withGateway({ operationTime: 5000, ...settings });
  const { mock, parts, policy_id } = world;
  return {
    ...world,
    publish: (values = {}, others = {}) =>
      parts({ [PUBLICATION]: { policy_id, rule_revisions: {}, ...values }, ...others }),
    active: async () => (await mock.object("appgwWafPolicies", policy_id)).active,
    edit: (paranoiaLevel) => mock.patch("appgwWafPolicies", policy_id, { paranoiaLevel }),
  };
}

test("a gateway with no traffic publishes with a warning, unless a limit is configured", async () => {
  const { tf, publish, active } = await withPolicy({ appgwDryRun: { requestsSampled: 0 } });
  expect(await publish({ max_newly_blocked: 0 }).fails("apply")).toContain("no requests to replay");
  expect([await active(), tf.instances()]).toEqual([undefined, {}]);
  expect((await publish().apply()).text).toContain("published untried");
  expect(tf.attributes(PUBLICATION)).toMatchObject({ version: 1, max_newly_blocked: 0, effective_mode: "detect" });
  await tf.expectEmptyPlan();
});

test("a dry run that is completed in its first answer is not waited for", async () => {
  const { mock, publish, active } = await withPolicy({ appgwDryRunAtOnce: true });
  await mock.fault({ method: "GET", path: "/dry-runs$", kind: "status", status: 403, times: "always" });
  await publish().apply();
  expect(await active()).toBeDefined();
});

test("an operator needs its @, and one that has it and is not known only warns", async () => {
  const { tf, mock, parts, policy_id } = await withPolicy();
  const rule = (operator) =>
    parts({ [RULE]: { policy_id, rule_key: "it", kind: "builder", builder_json: denying("/a", operator) } });
  expect(await rule("beginsWith").fails("plan")).toMatch(/lacks its @.*Did you mean "@beginsWith"/s);
  expect((await rule("@detectSQLi").plan()).warnings).toEqual([expect.stringContaining("may not know the operator")]);
  expect((await rule("@rx").apply()).text).not.toContain("operator");
  expect((await rule("rx").plan()).text).toContain("lacks its @");
  await tf.destroy();
  expect((await mock.writes()).at(-1)).toMatch(/^DELETE /);
});

test("blocking more than the limit shows the ten most frequent requests, and publishes nothing", async () => {
  const { tf, publish, active } = await withPolicy({ appgwDryRun: { newlyBlocked: 40 } });
  const text = await publish().fails("apply");
  expect(text).toMatch(/blocks 40 of 1000.*\n {2}29 x "GET www.example.com\/sample\/12"/);
  expect([text.match(/ x "GET/g).length, await active()]).toEqual([10, undefined]);
  expect((await publish({ max_newly_blocked: 40 }).apply()).text).toContain("blocks more than before");
  expect(tf.attributes(PUBLICATION).dry_run_newly_blocked).toBe(40);
});

test("removing the limit, with nothing new in the draft, keeps the version", async () => {
  const { tf, publish } = await withPolicy();
  await publish({ max_newly_blocked: 5 }).apply();
  await publish().apply();
  expect(tf.attributes(PUBLICATION)).toMatchObject({ version: 1, max_newly_blocked: 0 });
  await tf.expectEmptyPlan();
});

test("failed polls of the dry run do not end the wait", async () => {
  const { mock, publish, active } = await withPolicy();
  await mock.fault({ method: "GET", path: "/dry-runs$", kind: "html", status: 502, times: 12 });
  await publish().apply();
  expect((await active()).version).toBe(1);
});

test("a dry run that fails or cannot end says why", async () => {
  const { mock, publish, vpc_id, subnet_id } = await withPolicy({ appgwDryRun: { error: "bad rule" } });
  expect(await publish().fails("apply")).toContain("failed: bad rule");
  const gateway_id = (await mock.seed("applicationGateways", { vpcId: vpc_id, subnetId: subnet_id })).id;
  const policy_id = (await mock.seed("appgwWafPolicies", { gatewayId: gateway_id })).id;
  expect(await publish({ gateway_id, policy_id }).fails("apply")).toContain("has never had a config apply");
});

test("a draft that changes after its dry run is tried once more, and only once", async () => {
  const { tf, mock, publish, edit } = await withPolicy();
  mock.when(PUBLISHES, () => edit(2));
  await publish().apply();
  await tf.expectEmptyPlan();
  mock.when(PUBLISHES, async () => {
    await edit(3);
    mock.when(PUBLISHES, () => edit(4));
  });
  expect(await publish({ rule_revisions: { a: 1 } }).fails("apply")).toContain("WAF_DRAFT_CHANGED");
  expect(tf.attributes(PUBLICATION).version).toBe(1);
});

test("publishing other content than was tried is an error that keeps state", async () => {
  const { tf, mock, publish, edit, call, policy_id } = await withPolicy({ operationTime: 0 });
  mock.when(PUBLISHES, async () => {
    await edit(2);
    await call("POST", `/waf-policies/${policy_id}/dry-runs`);
  });
  expect(await publish().fails("apply")).toContain("not the draft that the dry run tried");
  expect(tf.attributes(PUBLICATION).version).toBe(1);
});

test("a removed rule warns that it is in force, and the next plan publishes without a dry run of its own", async () => {
  const { tf, mock, publish, active, policy_id } = await withPolicy();
  const rule = { policy_id, rule_key: "k", kind: "builder", builder_json: denying("/") };
  await publish({ rule_revisions: { k: ref(`${RULE}.revision`) } }, { [RULE]: rule }).apply();
  expect((await publish({ rule_revisions: { k: 1 } }).apply()).text).toContain(
    'Removing the WAF rule "k" takes a publication',
  );
  await mock.patch("appgwWafRules", `${policy_id}/platform-virtual-patch`, { optedOut: true });
  await mock.forgetRequests();
  expect((await tf.plan()).text).toContain("opts out of these platform rules: platform-virtual-patch");
  expect(await mock.writes()).toEqual([]);
  await tf.apply();
  expect((await active()).rules.map(({ owner }) => owner)).toEqual(["platform", "platform"]);
  expect(tf.attributes(PUBLICATION).platform_opt_outs).toEqual(["platform-virtual-patch"]);
});

test("new settings of a policy are published in the same apply, with no warning", async () => {
  const { tf, mock, parts } = await withPolicy();
  const POLICY = "frostmoln_appgw_waf_policy.own";
  const publication = { policy_id: ref(`${POLICY}.id`), rule_revisions: {} };
  for (const mode of ["detect", "block"]) {
    expect((await parts({ [POLICY]: { name: "own", mode }, [PUBLICATION]: publication }).apply()).warnings).toEqual([]);
    expect((await mock.object("appgwWafPolicies", tf.attributes(POLICY).id)).active.mode).toBe(mode);
    await tf.expectEmptyPlan();
  }
  expect((await tf.destroy()).warnings).toEqual([]);
});

test("a version that was published elsewhere drops the publication, with a warning", async () => {
  const { tf, mock, publish, edit, policy_id } = await withPolicy();
  await publish().apply();
  await edit(2);
  await mock.control("POST", `/appgw/waf-policies/${policy_id}/publish`);
  const { actions, text } = await tf.apply();
  expect([actions, text]).toEqual([{ [PUBLICATION]: "create" }, expect.stringContaining("made active elsewhere")]);
  expect(tf.attributes(PUBLICATION).version).toBe(2);
});
