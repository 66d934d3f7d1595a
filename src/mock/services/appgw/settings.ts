import * as v from "valibot";
import { choice, count, duration, serviceSettings, setting, toggle } from "../../platform/settings";

const LIMITS = [
  "maxListeners",
  "maxRoutes",
  "maxBackends",
  "maxWafRules",
  "maxWafExclusions",
  "maxConcurrentConnections",
  "maxBodyBytes",
] as const;
export type LimitName = (typeof LIMITS)[number];

const OPERATORS =
  "@rx @streq @contains @beginsWith @endsWith @within @pm @eq @gt @ge @lt @le @ipMatch @validateByteRange".split(" ");

export const settings = serviceSettings({
  appgwEntitled: toggle(true, "With false, every application gateway route answers 403."),
  appgwLimits: setting(
    v.strictObject(v.entriesFromList(LIMITS, v.optional(count))),
    {},
    `Overrides these figures of every gateway flavor: ${LIMITS.join(", ")}.`,
  ),
  appgwChildLists: toggle(true, "With false, listeners, routes, pools, certificates and policies have no list route."),
  appgwBackendGet: toggle(true, "With false, a backend can only be read from its pool's list."),
  appgwVersionsRoute: toggle(true, "With false, the catalog of gateway versions has no route."),
  appgwHeaderValues: toggle(false, "Routes show the headers that they set with their values, and not only by name."),
  appgwBarePolicies: toggle(false, "WAF policies show no effectiveMode, and no scope if it is gateway."),
  appgwRenderTime: duration(0, "A config apply this soon after a child write gets CONFIG_CHANGED_DURING_RENDER."),
  appgwOldVerdictTime: duration(0, "How long a gateway still shows its last verdict after a config apply is sent."),
  appgwApplyOutcome: choice(["applied", "failed", "unknown"], "How a config apply ends."),
  appgwQuotesSecrets: toggle(
    false,
    "The configDetail of a failed config apply quotes the API key and the values of all routes' headers.",
  ),
  appgwRuleContentionTime: duration(0, "A rule PUT this soon after another on its policy gets WAF_RULE_ID_CONTENDED."),
  appgwRulesetVersion: setting(v.string(), "4.7.0", "The only crsVersion that a WAF policy may be given."),
  appgwOperators: setting(v.array(v.string()), OPERATORS, "The operators that a WAF condition may have."),
  appgwDryRunAtOnce: toggle(false, "A WAF dry run has ended by the time that its POST answers, if it can run."),
  appgwDryRun: setting(
    v.strictObject({
      requestsSampled: v.optional(count, 1000),
      newlyBlocked: v.optional(count, 0),
      newlyAllowed: v.optional(count, 0),
      error: v.optional(v.string()),
    }),
    { requestsSampled: 1000, newlyBlocked: 0, newlyAllowed: 0 },
    "What a WAF dry run finds. With an error text, it fails.",
  ),
});
