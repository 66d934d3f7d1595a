import * as v from "valibot";
import { accept, type Routes, type Wire } from "../http/call";
import { parseCidr } from "../platform/addresses";
import type { Rule, SecurityGroup, Stored } from "../platform/records";
import { conflict, invalidInput, optionalText, parse, wholeNumber } from "../platform/refusal";
import { newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";
import { checkWritable, visibleGroup } from "./security-group-access";

const RULE: ResourceType = { name: "security_group_rule", prefix: "sgr", errorStatus: "error" };
const IDENTITY = ["direction", "protocol", "portRangeMin", "portRangeMax", "remoteCidr", "remoteGroup"] as const;

export const ruleSchema = v.object({
  direction: v.picklist(["ingress", "egress"]),
  protocol: v.picklist(["tcp", "udp", "icmp", "any"]),
  portRangeMin: v.nullish(wholeNumber(0, 65_535)),
  portRangeMax: v.nullish(wholeNumber(0, 65_535)),
  remoteIpPrefix: optionalText,
  remoteGroupId: optionalText,
  description: optionalText,
});

export const ruleWire: Wire<Rule> = (rule, spell) =>
  omitEmpty({
    id: spell("sgr", rule.id),
    direction: rule.direction,
    protocol: rule.protocol,
    portRangeMin: rule.portRangeMin,
    portRangeMax: rule.portRangeMax,
    remoteCidr: rule.remoteCidr,
    remoteSecurityGroupId: spell("sg", rule.remoteGroup?.id),
    description: rule.description,
    createdAt: rule.createdAt,
  });

export function addRule(tenant: Tenant, fields: Omit<Rule, keyof Stored> & Partial<Stored>): Rule {
  const rule: Rule = { ...newRecord(tenant, "active"), ...fields };
  tenant.securityGroupRules.set(rule.id, rule);
  rule.group.rules.add(rule);
  rule.remoteGroup?.referringRules.add(rule);
  return rule;
}

export function removeRule(tenant: Tenant, rule: Rule): void {
  rule.group.rules.delete(rule);
  rule.remoteGroup?.referringRules.delete(rule);
  tenant.securityGroupRules.discard(rule);
}

export function createRule(tenant: Tenant, group: SecurityGroup, input: v.InferOutput<typeof ruleSchema>): Work<Rule> {
  const { direction, protocol, description, remoteIpPrefix: remoteCidr, remoteGroupId } = input;
  const portRangeMin = input.portRangeMin ?? undefined;
  const portRangeMax = input.portRangeMax ?? undefined;
  if (!remoteCidr === !remoteGroupId) throw invalidInput("exactly one of remoteIpPrefix and remoteGroupId is required");
  if (remoteCidr && !parseCidr(remoteCidr)) throw invalidInput(`remoteIpPrefix ${remoteCidr} is not a CIDR`);
  if ((portRangeMin ?? 0) > (portRangeMax ?? Infinity)) throw invalidInput("portRangeMin is above portRangeMax");
  return creation(RULE, {
    insert() {
      checkWritable(group);
      const remoteGroup = remoteGroupId ? visibleGroup(tenant, remoteGroupId) : undefined;
      const fields = { group, direction, protocol, portRangeMin, portRangeMax, remoteCidr, remoteGroup, description };
      for (const rule of group.rules) {
        if (IDENTITY.every((key) => rule[key] === fields[key])) throw conflict("the group already has this rule");
      }
      return addRule(tenant, fields);
    },
    remove: (rule) => removeRule(tenant, rule),
    readyStatus: "active",
  });
}

export const ruleRoutes: Routes = {
  "POST /security-groups/:id/rules": (call) => {
    const group = visibleGroup(call.tenant, call.id);
    return accept(call, createRule(call.tenant, group, parse(ruleSchema, call.body)), ruleWire);
  },
  "DELETE /security-groups/:id/rules/:childId": (call) => {
    const { tenant, childId } = call;
    const group = visibleGroup(tenant, call.id);
    const rule = tenant.securityGroupRules.require(childId);
    if (rule.group !== group) throw tenant.securityGroupRules.missing(childId);
    const steps = { check: () => checkWritable(group), apply: () => removeRule(tenant, rule) };
    return accept(call, change(RULE, "delete", rule, steps));
  },
};
