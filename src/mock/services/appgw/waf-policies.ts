import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { inUse, requiredText, wholeNumber } from "../../platform/refusal";
import { optionalTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { checkLimit } from "./catalog";
import * as common from "./common";
import { refuseIf } from "./common";
import { dryRuns, type Fields, type Gateway, gateways, listeners, type Policy, policies, routes } from "./records";
import { settings } from "./settings";
import { addPlatformRules } from "./waf-rules";

const DEFAULT_METHODS = ["GET", "HEAD", "POST", "OPTIONS", "PUT", "PATCH", "DELETE"];
const DEFAULT_CONTENT_TYPES = ["application/x-www-form-urlencoded", "multipart/form-data", "application/json"];
const MEDIA_TYPE = /^[a-z\d][a-z\d!#$&^_.+-]{0,63}\/[a-z\d][a-z\d!#$&^_.+-]{0,63}$/;
const METHOD = /^(?!(TRACE|TRACK|CONNECT|DEBUG)$)[A-Z][A-Z\d-]{0,31}$/;

const allowList = (pattern: RegExp, most: number) =>
  v.pipe(
    v.array(v.pipe(v.string(), v.regex(pattern, "cannot be allowed"))),
    v.maxLength(most),
    v.check((items) => new Set(items).size === items.length, "must not repeat a value"),
  );
const gatewayOnly = {
  paranoiaLevel: wholeNumber(1, 4),
  anomalyScoreThreshold: wholeNumber(1, 1000),
  crsVersion: requiredText,
  allowedMethods: allowList(METHOD, 32),
  allowedRequestContentTypes: allowList(MEDIA_TYPE, 64),
};
const editable = v.partial(
  v.object({
    mode: v.picklist(["detect", "block", "inherit"]),
    failMode: v.picklist(["open", "closed"]),
    requestBodyLimitBytes: wholeNumber(4096, 1_048_576),
    ...gatewayOnly,
  }),
);
type Changes = v.InferOutput<typeof editable>;

function check(tenant: Tenant, gateway: Gateway, scope: string, changes: Changes): void {
  const misplaced = scope === "overlay" && Object.keys(gatewayOnly).find((field) => field in changes);
  refuseIf(misplaced, `an overlay takes no ${misplaced}`);
  refuseIf(scope === "gateway" && changes.mode === "inherit", "only an overlay can inherit its mode");
  const current = settings.of(tenant).appgwRulesetVersion;
  refuseIf((changes.crsVersion ?? current) !== current, `crsVersion must be ${current}`);
  checkLimit(tenant, gateway, "maxBodyBytes", changes.requestBodyLimitBytes ?? 0);
}

function edit(policy: Policy, changes: Changes, tenant: Tenant): void {
  check(tenant, policy.parent, policy.scope, changes);
  policy.fields = omitEmpty({ ...policy.fields, ...changes });
  policy.writtenAt = common.preciseTime(tenant);
  if (Object.keys(changes).length > 0) for (const run of dryRuns.all(tenant, policy)) run.voided = true;
}

export const effectiveMode = ({ parent }: Policy, mode: unknown) =>
  mode === "inherit" ? (parent.policy?.fields.mode ?? "detect") : mode;

export const policyWire: Wire<Policy> = (policy, spell, tenant) => {
  const { scope, fields, active } = policy;
  const isBare = settings.of(tenant).appgwBarePolicies;
  return {
    ...omitEmpty({
      id: policies.spell(spell, policy),
      gatewayId: gateways.spell(spell, policy.parent),
      name: policy.name,
      scope: isBare && scope === "gateway" ? undefined : scope,
      ...fields,
      effectiveMode: isBare ? undefined : effectiveMode(policy, fields.mode),
      ...(scope === "gateway" && {
        effectiveAllowedMethods: fields.allowedMethods ?? DEFAULT_METHODS,
        effectiveAllowedRequestContentTypes: fields.allowedRequestContentTypes ?? DEFAULT_CONTENT_TYPES,
      }),
      activeVersion: active?.version,
      draftVersion: (active?.version ?? 0) + 1,
    }),
    ...common.childWire(policy),
  };
};

function holdersOf(tenant: Tenant, policy: Policy) {
  const itsListeners = listeners.all(tenant, policy.parent);
  const holders = [policy.parent, ...itsListeners, ...itsListeners.flatMap((each) => routes.all(tenant, each))];
  return holders.filter((holder) => holder.policy === policy);
}

common.raiseOnRemove(policies, (policy) => policy.parent);
policies.onRemove((tenant, policy) => {
  for (const holder of holdersOf(tenant, policy)) holder.policy = undefined;
});

export const policyKind = kind(policies, {
  ...common.tagged,
  name: "appgwWafPolicies",
  path: `${common.GATEWAY}/waf-policies`,
  wire: policyWire,
  create: {
    status: 202,
    body: v.object({
      name: requiredText,
      scope: v.optional(v.picklist(["gateway", "overlay"]), "gateway"),
      ...editable.entries,
      tags: optionalTags,
    }),
    make({ name, scope, tags: _, ...given }, { tenant, parent, tags }) {
      check(tenant, parent, scope, given);
      const crsVersion = settings.of(tenant).appgwRulesetVersion;
      const defaults: Fields =
        scope === "overlay"
          ? { mode: "inherit" }
          : { mode: "detect", paranoiaLevel: 1, anomalyScoreThreshold: 5, crsVersion };
      const fields = omitEmpty({ ...defaults, failMode: "open", requestBodyLimitBytes: 40_960, ...given });
      const child = common.newChild(tenant, parent, { name, tags });
      return { ...child, parent, scope, fields, nextSecRuleId: 4_000_000, ruleWrittenAt: 0 };
    },
    done: (policy, tenant) => addPlatformRules(tenant, policy),
  },
  list: common.inferredList("policies"),
  update: {
    method: "PATCH",
    status: 202,
    body: v.strictObject({ ...editable.entries, tags: optionalTags }),
    apply: (policy, { tags: _, ...changes }, { tenant }) => edit(policy, changes, tenant),
  },
  delete: {
    check(policy, { tenant }) {
      const [holder] = holdersOf(tenant, policy);
      if (holder) throw inUse(`the WAF policy is attached to ${holder.name}`);
    },
  },
  control: {
    parentField: "gatewayId",
    hidden: ({ active }) => ({ active }),
    seedDefaults: { name: "seeded" },
    patch: { body: editable, apply: edit },
  },
});
