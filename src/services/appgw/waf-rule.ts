import {
  bool,
  computed,
  defaulted,
  keyed,
  nearestHint,
  nonZero,
  notEmpty,
  nullable,
  number,
  oneOf,
  optional,
  parseJson,
  required,
  string,
  wholeNumber,
} from "../../engine";
import { atMostBytes, isSet } from "./common";
import { whyNotRe2 } from "./re2";
import { deleteFromDraft } from "./removal-warnings";
import { builderText, builderType, checkBuilder, KNOWN_OPERATORS, operatorsIn, patternsIn } from "./waf-builder";
import { draftItem, itemAttributes, NEEDS_PUBLICATION } from "./waf-draft";

/** The kind of rule that each of these arguments is for. */
const PAYLOADS = [
  { name: "builder_json", kind: "builder", isNeeded: true },
  { name: "raw", kind: "raw", isNeeded: true },
  { name: "managed_secrule_id", kind: "managedOverride", isNeeded: true },
  { name: "managed_action", kind: "managedOverride", isNeeded: true },
  { name: "managed_target", kind: "managedOverride", isNeeded: false },
] as const;

export const wafRule = keyed({
  ...draftItem("rules"),
  noun: "WAF rule",
  doc: "A rule of your own in a WAF policy, or an override of a managed one.",
  notes: `${NEEDS_PUBLICATION}

\`builder_json\` has a \`phase\` (1 for headers, 2 for the body too), \`conditions\` and an \`action\`. A condition has a \`variable\`, an \`operator\` and a \`value\`, and may have a \`selector\`, \`negated\` and \`transformations\`. An action has a \`type\` (\`deny\`, \`log\`, or in phase 2 \`allow\`) and a \`message\`, and may have a \`status\`. It is compared by meaning, so reformatting it plans nothing.

An operator starts with \`@\`. The known ones are ${KNOWN_OPERATORS.map((name) => `\`${name}\``).join(", ")}. Another gives a warning, and is sent as it is.

A rule matches when all its conditions do. \`status\` counts only for \`deny\`. \`allow\` lifts only a refusal by the managed ruleset's score.

A \`raw\` rule must hold the ID that the platform gives it in the same write, so a new one is all but sure to be refused. An overlay takes no \`managedOverride\`.`,
  attributes: {
    ...itemAttributes,
    kind: required(
      string,
      "Kind of rule: `builder` for one written as JSON, `raw` for one written in SecLang, or `managedOverride` to change a managed rule.",
      {
        check: oneOf(["builder", "raw", "managedOverride"]),
      },
    ),
    enabled: defaulted(bool, true, "Whether the rule is enabled."),
    builder_json: optional(builderType, "The rule as JSON, if `kind` is `builder`.", {
      field: "builder",
      send: (json) => json && parseJson(json),
      read: builderText(null),
      check: checkBuilder,
    }),
    raw: optional(string, "The rule in SecLang, if `kind` is `raw`.", {
      check: (text) => notEmpty(text.trim()) ?? atMostBytes(8192)(text),
    }),
    managed_secrule_id: optional(nonZero, "ID of the managed rule to override, if `kind` is `managedOverride`.", {
      field: "managedSecRuleId",
      check: wholeNumber(1),
    }),
    managed_action: optional(
      string,
      "What the override does: `disable` the managed rule, or `updateTarget` to change what it inspects.",
      {
        check: oneOf(["disable", "updateTarget"]),
      },
    ),
    managed_target: optional(
      string,
      "The change to what the managed rule inspects, if `managed_action` is `updateTarget`.",
      { check: notEmpty },
    ),
    secrule_id: computed(nullable(number), "The rule's ID in logs.", { field: "secRuleId", changesWith: ["kind"] }),
    owner: computed(string, "Always `tenant`."),
  },
  validate(config, { error }) {
    if (typeof config.kind !== "string") return;
    for (const { name, kind, isNeeded } of PAYLOADS) {
      if (kind !== config.kind && isSet(config[name])) {
        error(`${name} does not go with the kind ${config.kind}`, `Remove it, or set kind = "${kind}".`, name);
      } else if (kind === config.kind && isNeeded && config[name] === null) {
        error(`${name} is missing`, `A rule of the kind ${kind} needs it.`, "kind");
      }
    }
  },
  // Not in `validate`, where an error would keep a rule that exists from being planned or destroyed.
  async plan({ prior, planned, changed, error, warn }) {
    // Only a warning, since the platform does not say that its WAF uses RE2, as its routes do.
    for (const pattern of changed("builder_json") ? patternsIn(planned.builder_json) : []) {
      const problem = await whyNotRe2(pattern);
      if (problem) warn("The platform will probably refuse the value of an @rx condition", problem, "builder_json");
    }
    for (const operator of operatorsIn(planned.builder_json)) {
      const hint = nearestHint(operator, KNOWN_OPERATORS);
      if (!operator.startsWith("@")) {
        const summary = `The operator ${JSON.stringify(operator)} lacks its @`;
        (prior ? warn : error)(summary, `The platform refuses to store a rule with it. ${hint}`, "builder_json");
      } else if (!KNOWN_OPERATORS.includes(operator) && changed("builder_json")) {
        warn(
          `The platform may not know the operator ${JSON.stringify(operator)}`,
          `It is sent as it is. ${hint}`,
          "builder_json",
        );
      }
    }
  },
  judge: ({ name, shown }) =>
    shown.owner === "platform" && {
      otherType: `The rule ${name} is the platform's, and cannot be managed. Choose another rule_key. The data source frostmoln_appgw_waf_platform_rules shows it.`,
    },
  delete: deleteFromDraft("WAF rule"),
});
