import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import type { Store } from "../../kind/store";
import { newRecord } from "../../platform/record";
import { conflict, Refusal } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { checkLimit } from "./catalog";
import { fieldPatch, POLICY, preciseTime, refuseIf, untagged } from "./common";
import { type DraftItem, exclusions, type Fields, type Policy, policies, wafRules } from "./records";
import { type LimitName, settings } from "./settings";
import { exclusionBody, ruleBody, ruleKey } from "./waf-bodies";

export const itemWire = (item: DraftItem): Fields =>
  omitEmpty({
    ruleKey: item.name,
    ordinal: item.ordinal,
    revision: item.revision,
    secRuleId: item.secRuleId,
    ...item.fields,
    createdAt: item.createdAt,
    updatedAt: item.writtenAt,
  });

/** An item before its first write. */
function blankItem(tenant: Tenant, items: Store<DraftItem>, parent: Policy, name: string): DraftItem {
  const ordinal = Math.max(0, ...items.all(tenant, parent).map((item) => item.ordinal)) + 10;
  const record = newRecord(tenant, "active", { name });
  return { ...record, parent, ordinal, revision: 0, writtenAt: preciseTime(tenant), fields: {} };
}

function checkRoom(tenant: Tenant, items: Store<DraftItem>, { parent: gateway }: Policy, limit: LimitName): void {
  const existing = policies.all(tenant, gateway).flatMap((policy) => items.all(tenant, policy));
  checkLimit(tenant, gateway, limit, existing.filter((item) => !item.platformMade).length + 1);
}

type Input = Fields & { ruleKey?: string; ordinal?: number | null };

function overwrite(item: DraftItem, input: Input, tenant: Tenant, call?: Call): DraftItem {
  const { ruleKey: key, ordinal, name: _, ...fields } = input;
  refuseIf(call && key !== item.name, "ruleKey must be the key in the path");
  const writtenAt = preciseTime(tenant);
  return Object.assign(item, { fields, ordinal: ordinal ?? item.ordinal, revision: item.revision + 1, writtenAt });
}

function checkOwner(rule: DraftItem): void {
  if (rule.platformMade) throw new Refusal(403, "forbidden", `the rule ${rule.name} belongs to the platform`);
}

function writeRule(rule: DraftItem, input: v.InferOutput<typeof ruleBody>, tenant: Tenant, call?: Call): DraftItem {
  const policy = rule.parent;
  const { kind, builder, raw, managedSecRuleId, managedAction, managedTarget } = input;
  checkOwner(rule);
  const payloads = { builder, raw: raw?.trim(), managedOverride: managedSecRuleId || managedAction || managedTarget };
  for (const [name, payload] of Object.entries(payloads))
    refuseIf((name === kind) !== Boolean(payload), `a rule of kind ${kind} needs its own payload, and takes no other`);
  for (const { operator } of builder?.conditions ?? [])
    refuseIf(!settings.of(tenant).appgwOperators.includes(operator), `the operator ${operator} is not known`);
  const isOverride = kind === "managedOverride";
  refuseIf(isOverride && !(managedSecRuleId && managedAction), "an override needs managedSecRuleId and managedAction");
  refuseIf(isOverride && policy.scope === "overlay", "an overlay takes no overrides");
  const secRuleId = rule.secRuleId ?? (isOverride ? undefined : policy.nextSecRuleId);
  refuseIf(raw && !raw.includes(`id:${secRuleId}`), "raw must hold the rule ID that this write allocates");
  const other = wafRules.all(tenant, policy).find((each) => each !== rule && each.ordinal === input.ordinal);
  if (other) throw conflict(`the rule ${other.name} has the ordinal ${input.ordinal}`);
  if (call && Date.now() - policy.ruleWrittenAt < settings.of(tenant).appgwRuleContentionTime)
    throw new Refusal(409, "WAF_RULE_ID_CONTENDED", "another rule of the policy is being written");
  overwrite(rule, { ...input, owner: "tenant" }, tenant, call);
  if (secRuleId === policy.nextSecRuleId) policy.nextSecRuleId++;
  policy.ruleWrittenAt = Date.now();
  return Object.assign(rule, { secRuleId });
}

function writeExclusion(item: DraftItem, input: v.InferOutput<typeof exclusionBody>, tenant: Tenant, call?: Call) {
  refuseIf(!input.targetSecRuleId === !input.targetTag, "exactly one of targetSecRuleId and targetTag is required");
  return overwrite(item, input, tenant, call);
}

export function addPlatformRules(tenant: Tenant, policy: Policy): void {
  if (policy.scope !== "gateway") return;
  ["platform-baseline", "platform-virtual-patch"].forEach((key, index) => {
    const secRuleId = 3_000_000 + index;
    const raw = `SecRule REQUEST_URI "@contains /${key}" "id:${secRuleId},phase:1,deny"`;
    const fields = { kind: "raw", raw, owner: "platform", enabled: true, optedOut: false, optOutAllowed: index > 0 };
    const blank = blankItem(tenant, wafRules, policy, key);
    // Below zero, so that they take no ordinal that a tenant may want.
    wafRules.add(tenant, { ...blank, ordinal: index - 2, revision: 1, secRuleId, fields, platformMade: true });
  });
}

export const ruleKind = kind(wafRules, {
  ...untagged,
  name: "appgwWafRules",
  path: `${POLICY}/rules`,
  wire: itemWire,
  create: {
    method: "PUT",
    status: 200,
    body: v.object({ name: ruleKey, ...ruleBody.entries }),
    make(input, { tenant, parent, call }) {
      checkRoom(tenant, wafRules, parent, "maxWafRules");
      return writeRule(blankItem(tenant, wafRules, parent, input.name), input, tenant, call);
    },
  },
  get: false,
  update: { method: "PUT", body: ruleBody, apply: (rule, input, call) => writeRule(rule, input, call.tenant, call) },
  delete: { check: checkOwner },
  control: {
    parentField: "policyId",
    seedDefaults: { name: "seeded" },
    sharedFields: ["createdAt"],
    patch: fieldPatch([...Object.keys(ruleBody.entries), "optedOut"]),
  },
});

export const exclusionKind = kind(exclusions, {
  ...untagged,
  name: "appgwWafExclusions",
  path: `${POLICY}/exclusions`,
  wire: itemWire,
  create: {
    method: "PUT",
    status: 200,
    body: v.object({ name: ruleKey, ...exclusionBody.entries }),
    make(input, { tenant, parent, call }) {
      checkRoom(tenant, exclusions, parent, "maxWafExclusions");
      return writeExclusion(blankItem(tenant, exclusions, parent, input.name), input, tenant, call);
    },
  },
  get: false,
  update: {
    method: "PUT",
    body: exclusionBody,
    apply: (item, input, call) => writeExclusion(item, input, call.tenant, call),
  },
  delete: {},
  control: {
    parentField: "policyId",
    seedDefaults: { name: "seeded", variable: "ARGS" },
    sharedFields: ["createdAt"],
    patch: fieldPatch(Object.keys(exclusionBody.entries)),
  },
});
