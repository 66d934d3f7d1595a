import * as v from "valibot";
import { many } from "../../api/shapes";
import {
  bool,
  checkId,
  computed,
  idType,
  listOf,
  lookup,
  number,
  object,
  oneOf,
  optional,
  required,
  shapeOf,
  string,
} from "../../engine";
import { builderText } from "./waf-builder";
import { policyPath, Version } from "./waf-versions";

const ruleAttributes = {
  rule_key: computed(string, "Name that identifies the rule within the policy."),
  owner: computed(string, "Who wrote the rule: `tenant` or `platform`."),
  kind: computed(string, "Kind of rule: `builder`, `raw` or `managedOverride`."),
  description: computed(string, "What the rule is for."),
  enabled: computed(bool, "Whether the rule is enabled."),
  ordinal: computed(number, "Position in the order of evaluation."),
  revision: computed(number, "A number that increases with every change."),
  secrule_id: computed(number, "The rule's ID in logs.", { field: "secRuleId" }),
  builder_json: computed(string, "A `builder` rule as JSON.", { read: builderText("") }),
  raw: computed(string, "A `raw` rule in SecLang."),
  managed_secrule_id: computed(number, "ID of the managed rule that this one overrides.", {
    field: "managedSecRuleId",
  }),
  managed_action: computed(string, "`disable` or `updateTarget`."),
  managed_target: computed(string, "The change to what the managed rule inspects."),
  opted_out: computed(bool, "Whether the policy has opted out of this platform rule."),
  opt_out_allowed: computed(bool, "Whether a policy is allowed to opt out of this rule."),
};

const Rules = v.object({ version: Version, rules: many(shapeOf(ruleAttributes)) });

const rulesLookup = (owner: string, doc: string) =>
  lookup({
    noun: "WAF rules",
    doc,
    attributes: {
      gateway_id: required(idType, "ID of the application gateway.", { check: checkId }),
      policy_id: required(idType, "ID of the WAF policy.", { check: checkId }),
      source: optional(string, "Which version to read: `draft` (the default), or `active` for the published one.", {
        check: oneOf(["draft", "active"]),
      }),
      version: computed(number, "The version that was read."),
      rules: computed(
        listOf(object(ruleAttributes)),
        'The rules, in the platform\'s order. An attribute that does not apply to a rule is `""` or 0.',
      ),
    },
    async read(input, api) {
      const path = `${policyPath(input)}/${input.source === "active" ? "versions/active" : "draft"}`;
      const { version, rules } = await api.get(path, Rules);
      return { version: version.version, rules: rules.filter((rule) => rule.owner === owner) };
    },
  });

export const tenantRulesLookup = rulesLookup(
  "tenant",
  "Your own rules in a WAF policy, including those created outside Terraform.",
);
export const platformRulesLookup = rulesLookup("platform", "The rules that the platform maintains in a WAF policy.");
