import { expect, test } from "vitest";
import { UNKNOWN } from "../../support/in-process";
import { denying } from "./set-up";
import { withGateway } from "./world";

const [POLICY, RULE, EXCLUSION, ATTACHMENT] = ["policy", "rule", "exclusion", "policy_attachment"].map(
  (type) => `frostmoln_appgw_waf_${type}.it`,
);
const builder = (policy_id, builder_json, rule_key = "k") => ({ policy_id, rule_key, kind: "builder", builder_json });

test("renaming a policy warns that its versions and opt-outs are lost", async () => {
  const { parts } = await withGateway();
  await parts({ [POLICY]: { name: "a" } }).apply();
  expect((await parts({ [POLICY]: { name: "b" } }).plan()).text).toMatch(/name changes.*published versions.*opt-outs/s);
});

test("a policy sends only what changed, and only the effective values that follow from it are unknown", async () => {
  const { tf, mock, parts } = await withGateway();
  const policy = (values) => parts({ [POLICY]: { name: "it", managed_ruleset_version: "4.7.0", ...values } });
  await policy({ allowed_methods: ["GET"] }).apply();
  await mock.set({ appgwRulesetVersion: "4.8.0" });
  const { after } = (await policy({}).plan()).changes[POLICY];
  expect(after).toMatchObject({ effective_allowed_methods: UNKNOWN, effective_mode: "detect" });
  await tf.apply();
  expect(tf.attributes(POLICY).effective_allowed_methods).toContain("POST");
  await policy({ managed_ruleset_version: "4.8.0" }).apply();
  expect((await mock.object("appgwWafPolicies", tf.attributes(POLICY).id)).crsVersion).toBe("4.8.0");
});

test("a policy reads right where the platform leaves out its scope and effective mode", async () => {
  const { tf, parts } = await withGateway({ appgwBarePolicies: true });
  await parts({ [POLICY]: { name: "a", mode: "block" }, [`${POLICY}2`]: { name: "b", scope: "overlay" } }).apply();
  expect(tf.attributes(POLICY)).toMatchObject({ scope: "gateway", effective_mode: "block" });
  expect(tf.attributes(`${POLICY}2`)).toMatchObject({
    mode: "inherit",
    effective_mode: null,
    effective_allowed_methods: null,
  });
  await tf.expectEmptyPlan();
});

test("a builder rule is compared by meaning, so an edit elsewhere shows and a reformatting does not", async () => {
  const { tf, mock, parts, policy_id } = await withGateway();
  const rule = JSON.parse(denying("/admin"));
  const conditions = [{ ...rule.conditions[0], negated: false, transformations: [], selector: "" }];
  const wordy = `\uFEFF${JSON.stringify({ ...rule, conditions }, null, 2).replaceAll("\n", "\r\n")}`;
  await parts({ [RULE]: builder(policy_id, wordy) }).apply();
  parts({ [RULE]: builder(policy_id, denying("/admin")) });
  await tf.expectEmptyPlan();
  await mock.patch("appgwWafRules", `${policy_id}/k`, { builder: JSON.parse(denying("/other")) });
  expect((await tf.plan()).changes[RULE].before.builder_json).toContain("/other");
  await tf.apply();
  expect((await mock.object("appgwWafRules", `${policy_id}/k`)).builder.conditions[0].value).toBe("/admin");
});

test("a rule changes its kind, and an exclusion its target, in place", async () => {
  const { tf, mock, parts, policy_id } = await withGateway();
  const inDraft = { policy_id, rule_key: "k" };
  const override = { managed_secrule_id: 942_100, managed_action: "updateTarget", managed_target: "!ARGS:q" };
  await parts({
    [RULE]: { ...inDraft, kind: "managedOverride", ...override },
    [EXCLUSION]: { ...inDraft, variable: "ARGS", target_secrule_id: 942_100 },
  }).apply();
  expect(await mock.objects("appgwWafRules")).toMatchObject([{ managedSecRuleId: 942_100, managedTarget: "!ARGS:q" }]);
  const exclusion = { [EXCLUSION]: { ...inDraft, variable: "ARGS", target_tag: "attack-sqli" } };
  await parts({ [RULE]: builder(policy_id, denying("/")), ...exclusion }).apply();
  const raw = `SecRule ARGS "@rx x" "id:${tf.attributes(RULE).secrule_id},deny"`;
  const { actions } = await parts({ [RULE]: { ...inDraft, kind: "raw", raw }, ...exclusion }).apply();
  expect(actions).toEqual({ [RULE]: "update" });
  expect(await mock.objects("appgwWafRules")).toMatchObject([{ raw }]);
  expect(await mock.objects("appgwWafExclusions")).toMatchObject([{ targetTag: "attack-sqli" }]);
  await tf.expectEmptyPlan();
});

test("many rules go into one policy at once, though they contend for IDs", async () => {
  const { mock, parts, policy_id } = await withGateway({ appgwRuleContentionTime: 1000 });
  const rules = Array.from({ length: 8 }, (_, n) => [`${RULE}${n}`, builder(policy_id, denying(`/${n}`), `k${n}`)]);
  await parts(Object.fromEntries(rules)).apply();
  expect(await mock.objects("appgwWafRules")).toHaveLength(8);
});

test("a platform rule can be looked up, but neither imported nor written", async () => {
  const { tf, mock, parts, gateway_id, policy_id } = await withGateway();
  parts({ [RULE]: builder(policy_id, denying("/"), "platform-baseline") });
  expect(await tf.fails("apply")).toContain("is the platform's");
  const id = `${gateway_id}/${policy_id}/platform-baseline`;
  expect(await tf.fails("apply", { import: { [RULE]: id } })).toContain("is the platform's");
  expect(await mock.writes()).toEqual([]);

  const [own, theirs] = ["data.frostmoln_appgw_waf_rules.it", "data.frostmoln_appgw_waf_platform_rules.it"];
  const after = { policy_id, depends_on: [RULE] };
  await parts({ [RULE]: builder(policy_id, denying("/")), [own]: after, [theirs]: after }).apply();
  expect(tf.attributes(own).rules).toMatchObject([{ rule_key: "k", raw: "", managed_secrule_id: 0 }]);
  expect(tf.attributes(theirs).rules).toMatchObject([{ opt_out_allowed: false }, { opt_out_allowed: true }]);
  expect(await parts({ [own]: { policy_id, source: "active" } }).fails("plan")).toContain("Cannot look up WAF rules");
});

test("a policy of the wrong scope is not attached", async () => {
  const { mock, parts, policy_id, listener_id } = await withGateway();
  expect(await parts({ [ATTACHMENT]: { policy_id, listener_id } }).fails("apply")).toContain("has the scope gateway");
  expect(await mock.writes()).toEqual([]);
});

test("an overlay is attached to a route, and imported by its three IDs", async () => {
  const { tf, mock, parts, part, gateway_id, listener_id, pool_id } = await withGateway();
  const route_id = (await mock.seed("appgwRoutes", { listenerId: listener_id, backendPoolId: pool_id })).id;
  const policy_id = await part("appgwWafPolicies", { name: "overlay", scope: "overlay" });
  await parts({ [ATTACHMENT]: { policy_id, listener_id, route_id } }).apply();
  const state = tf.attributes(ATTACHMENT);
  expect(state).toMatchObject({
    id: `${gateway_id}/${listener_id}/${route_id}`,
    scope: "overlay",
    effective_mode: "detect",
  });
  tf.forget(ATTACHMENT);
  expect(await tf.fails("plan", { import: { [ATTACHMENT]: `${gateway_id}//${route_id}` } })).toContain("Import it by");
  await tf.apply({ import: { [ATTACHMENT]: state.id } });
  expect(tf.attributes(ATTACHMENT)).toEqual(state);
});

test("a destroy leaves a policy that someone else has attached in place of ours", async () => {
  const { tf, parts, part, call, gateway, policy_id } = await withGateway();
  await parts({ [ATTACHMENT]: { policy_id } }).apply();
  await part("appgwWafPolicies", { name: "follower", scope: "overlay" });
  expect((await tf.destroy()).text).toContain('no longer block: "follower"');
  await tf.apply();
  const theirs = await part("appgwWafPolicies", { name: "theirs" });
  await call("PUT", "/waf-policy", { policyId: theirs });
  expect((await tf.destroy({ refresh: false })).text).toContain("Nothing was detached");
  expect((await gateway()).wafPolicyId).toBe(theirs);
});
