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
  rule_key: computed(string, "Its name within the policy."),
  owner: computed(string, "`tenant` or `platform`."),
  kind: computed(string, "`builder`, `raw` or `managedOverride`."),
  description: computed(string, "What it is for."),
  enabled: computed(bool, "Whether it is in force."),
  ordinal: computed(number, "Its place in the order."),
  revision: computed(number, "Rises with every write."),
  secrule_id: computed(number, "Its ID in logs.", { field: "secRuleId" }),
  builder_json: computed(string, "A `builder` rule as JSON.", { read: builderText("") }),
  raw: computed(string, "A `raw` rule in SecLang."),
  managed_secrule_id: computed(number, "The managed rule that it overrides.", { field: "managedSecRuleId" }),
  managed_action: computed(string, "`disable` or `updateTarget`."),
  managed_target: computed(string, "The change to what the managed rule inspects."),
  opted_out: computed(bool, "Whether the policy has opted out of this platform rule."),
  opt_out_allowed: computed(bool, "Whether it may."),
};

const Rules = v.object({ version: Version, rules: many(shapeOf(ruleAttributes)) });

const rulesLookup = (owner: string, doc: string) =>
  lookup({
    noun: "WAF rules",
    doc,
    attributes: {
      gateway_id: required(idType, "The application gateway.", { check: checkId }),
      policy_id: required(idType, "The WAF policy.", { check: checkId }),
      source: optional(string, "`draft`, which is the default, or `active` for the published version.", {
        check: oneOf(["draft", "active"]),
      }),
      version: computed(number, "The version that was read."),
      rules: computed(
        listOf(object(ruleAttributes)),
        'The rules in the platform\'s order. What one lacks is `""` or 0.',
      ),
    },
    async read(input, api) {
      const path = `${policyPath(input)}/${input.source === "active" ? "versions/active" : "draft"}`;
      const { version, rules } = await api.get(path, Rules);
      return { version: version.version, rules: rules.filter((rule) => rule.owner === owner) };
    },
  });

export const tenantRulesLookup = rulesLookup("tenant", "Your own rules in a WAF policy, wherever they were made.");
export const platformRulesLookup = rulesLookup("platform", "The rules that the platform keeps in a WAF policy.");
