import * as v from "valibot";
import { idKey } from "../../api/ids";
import { textOrNull } from "../../api/shapes";
import {
  computed,
  entity,
  identifier,
  listOf,
  NO_CATALOG,
  notEmpty,
  nullable,
  nullableNonZero,
  nullableString,
  number,
  oneOf,
  optional,
  optionalComputed,
  required,
  strictTags,
  string,
  UNKNOWN,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import { eachElement, GATEWAY, gatewayId, isSet, partRoute, timestamps } from "./common";
import { policiesWithNewSettings } from "./waf-draft";

const NOT_FOR_OVERLAYS = [
  "paranoia_level",
  "anomaly_score_threshold",
  "managed_ruleset_version",
  "allowed_methods",
  "allowed_request_content_types",
] as const;
/** These are part of the draft. */
const SETTINGS = [...NOT_FOR_OVERLAYS, "mode", "fail_mode", "request_body_limit_bytes"] as const;

const figure = (least: number, most: number, doc: string) =>
  optionalComputed(nullableNonZero, doc, { check: wholeNumber(least, most) });

const allowList = (most: number, check: (element: string) => string | undefined) => (elements: readonly string[]) => {
  if (elements.length > most) return `It has ${elements.length} elements, and may have ${most}.`;
  const repeated = elements.find((element, index) => elements.indexOf(element) < index);
  return eachElement(check)(elements) ?? (repeated && `${repeated} is in it twice.`);
};

function checkMethod(method: string): string | undefined {
  if (["TRACE", "TRACK", "CONNECT", "DEBUG"].includes(method)) return `The platform never allows ${method}.`;
  return /^[A-Z][A-Z\d-]{0,31}$/.test(method)
    ? undefined
    : `${JSON.stringify(method)} is not a method in capitals, such as "GET".`;
}

const checkContentType = (type: string) =>
  /^[a-z\d][a-z\d!#$&^_.+-]{0,63}\/[a-z\d][a-z\d!#$&^_.+-]{0,63}$/.test(type)
    ? undefined
    : `${JSON.stringify(type)} is not a lower-case type without parameters, such as "application/json".`;

const effectiveList = <const N extends string>(of: N) =>
  computed(
    nullable(listOf(string)),
    `\`${of}\` if that is set, and otherwise the platform's list. Null for an overlay.`,
    {
      changesWith: [of],
    },
  );

const effectiveMode = v.pipe(
  v.object({ effectiveMode: textOrNull, mode: textOrNull }),
  v.transform(({ effectiveMode, mode }) => effectiveMode ?? (mode === "inherit" ? null : mode)),
);

export const wafPolicy = entity({
  noun: "WAF policy",
  doc: "A web application firewall (WAF) policy, which has the firewall's settings and holds its rules and exclusions.",
  notes: `Settings, rules and exclusions form a draft. It takes effect in three steps: attach the policy, publish it with \`frostmoln_appgw_waf_policy_publication\`, and run a config apply.

A policy of scope \`gateway\` covers the whole gateway, and holds the managed ruleset. An \`overlay\` adds rules for one listener or route, and takes none of ${NOT_FOR_OVERLAYS.map((name) => `\`${name}\``).join(", ")}.`,
  ...partRoute(`${GATEWAY}/waf-policies`),
  tags: strictTags,
  attributes: {
    id: identifier("ID of the policy."),
    gateway_id: gatewayId,
    name: required(string, "Name of the policy.", { replace: "the platform cannot rename a policy", check: notEmpty }),
    scope: optionalComputed(
      string,
      "`gateway` (the platform's default) for a policy that covers a whole gateway, or `overlay` for one that is attached to a listener or a route.",
      {
        replace: "the platform cannot change a policy's scope",
        check: oneOf(["gateway", "overlay"]),
        absent: "gateway",
      },
    ),
    mode: optionalComputed(
      string,
      "`detect` only logs attacks, and `block` refuses them. An overlay defaults to `inherit`, which follows the gateway's policy.",
      { check: oneOf(["detect", "block", "inherit"]) },
    ),
    paranoia_level: figure(1, 4, "How strict the managed ruleset is, from 1 to 4."),
    anomaly_score_threshold: figure(1, 1000, "The anomaly score at which a request counts as an attack."),
    managed_ruleset_version: optionalComputed(
      string,
      "Version of the managed ruleset. Only the current one can be set.",
      {
        field: "crsVersion",
        references: NO_CATALOG,
        check: notEmpty,
      },
    ),
    fail_mode: optionalComputed(
      string,
      "Whether requests are let through (`open`) or refused (`closed`) while the WAF is down.",
      {
        check: oneOf(["open", "closed"]),
      },
    ),
    request_body_limit_bytes: {
      ...figure(
        4096,
        1_048_576,
        "Largest request body that is accepted, in bytes. A larger one gets HTTP 413. Defaults to 40960, which stops most uploads. The gateway's flavor may set an upper limit.",
      ),
      references: NO_CATALOG,
    },
    allowed_methods: optional(unorderedListOf(string), "The HTTP methods to allow, in place of the platform's list.", {
      check: allowList(32, checkMethod),
    }),
    allowed_request_content_types: optional(
      unorderedListOf(string),
      "The content types to allow, in place of the platform's list.",
      { check: allowList(64, checkContentType) },
    ),
    effective_mode: computed(
      nullableString,
      "The mode in effect: `mode`, or for `inherit` the mode of the gateway's policy.",
      {
        changesWith: ["mode"],
        read: effectiveMode,
      },
    ),
    effective_allowed_methods: effectiveList("allowed_methods"),
    effective_allowed_request_content_types: effectiveList("allowed_request_content_types"),
    active_version: computed(nullable(number), "The published version, or null if none is published."),
    draft_version: computed(nullable(number), "Version of the draft.", { changesWith: SETTINGS }),
    ...timestamps,
  },
  validate(config, { error }) {
    if (config.mode === "inherit" && (config.scope ?? "gateway") === "gateway") {
      error("Only an overlay can inherit", 'Set scope = "overlay", or choose "detect" or "block".', "mode");
    }
    for (const name of NOT_FOR_OVERLAYS) {
      if (config.scope !== "overlay" || !isSet(config[name])) continue;
      error(`An overlay takes no ${name}`, 'Set it on the policy of scope "gateway" instead.', name);
    }
  },
  plan({ prior, planned, provider, changed, set }) {
    if (!prior || !SETTINGS.some(changed)) return;
    policiesWithNewSettings(provider).add(idKey(prior.id));
    // What it inherits may change in the same apply.
    if (planned.mode === "inherit") set({ effective_mode: UNKNOWN });
  },
  loses:
    "its published versions, its rules and exclusions until they are recreated, and its opt-outs from the platform's rules",
  advice: (verb) => ({ "HTTP 409": verb === "delete" && "Detach it from the gateway, listener or route first." }),
});
