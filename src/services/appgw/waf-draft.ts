// What the rules and the exclusions in a policy's draft share.

import {
  ANY_UPDATE,
  computed,
  matching,
  number,
  optional,
  optionalComputed,
  perRun,
  required,
  string,
  wholeNumber,
} from "../../engine";
import { atMostBytes, gatewayId, LIMIT_ADVICE, POLICY, policyId, timestamps } from "./common";

export const itemAttributes = {
  gateway_id: gatewayId,
  policy_id: policyId,
  rule_key: required(string, "A name that identifies it within the policy.", {
    replace: "the platform identifies it by its key",
    send: "ruleKey",
    check: matching(
      /^[a-z\d]([a-z\d-]{0,62}[a-z\d])?$/,
      "It must have 1 to 64 lower-case letters, digits and hyphens, with no hyphen at either end.",
    ),
  }),
  description: optional(string, "What it is for.", { check: atMostBytes(1024) }),
  ordinal: optionalComputed(number, "Position in the order of evaluation, the lowest first.", {
    check: wholeNumber(0),
  }),
  revision: computed(
    number,
    "A number that increases with every change. Add it to the `rule_revisions` of the `frostmoln_appgw_waf_policy_publication`.",
    {
      changesWith: ANY_UPDATE,
    },
  ),
  ...timestamps,
};

/** The policies whose settings this plan changes, by `idKey`. Terraform plans a policy before its publication. */
export const policiesWithNewSettings = perRun(() => new Set<string>());

export const NEEDS_PUBLICATION =
  "A change goes into the policy's draft. It takes effect after a `frostmoln_appgw_waf_policy_publication` and a config apply.";

export const draftItem = (collection: "rules" | "exclusions") =>
  ({
    key: ["gateway_id", "policy_id", "rule_key"],
    nameAttribute: "rule_key",
    path: `${POLICY}/${collection}/{rule_key}`,
    list: { path: `${POLICY}/draft`, key: collection, use: "read" },
    operations: "ignored",
    // Parallel writes to one draft compete for the next rule ID.
    lock: "policy_id",
    retries: [{ status: 409, code: "WAF_RULE_ID_CONTENDED" }],
    advice: () => LIMIT_ADVICE,
  }) as const;
