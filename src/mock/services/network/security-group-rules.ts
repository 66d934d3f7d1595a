import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { parseCidr } from "../../platform/addresses";
import { newRecord, type Stored } from "../../platform/record";
import { conflict, inUse, invalidInput, optionalText, wholeNumber } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { type Rule, rules, type SecurityGroup, securityGroups } from "./records";

const IDENTITY = ["direction", "protocol", "portRangeMin", "portRangeMax", "remoteCidr", "remoteGroup"] as const;

const ruleSchema = v.object({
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

export function checkWritable({ managedBy }: SecurityGroup): void {
  if (managedBy) throw inUse(`the security group belongs to the managed service ${managedBy}`);
}

export function addRule(
  tenant: Tenant,
  fields: Omit<Rule, keyof Stored> & Partial<Stored> & Pick<Rule, "parent">,
): Rule {
  const rule = rules.add(tenant, { ...newRecord(tenant, "active"), ...fields });
  rule.remoteGroup?.referringRules.add(rule);
  return rule;
}

rules.onRemove((_tenant, rule) => rule.remoteGroup?.referringRules.delete(rule));
securityGroups.onRemove((tenant, group) => {
  for (const rule of group.referringRules) rules.remove(tenant, rule);
});

export const ruleKind = kind(rules, {
  name: "securityGroupRules",
  path: "/security-groups/:group/rules",
  wire: ruleWire,
  mode: "operation",
  create: {
    body: ruleSchema,
    readyStatus: "active",
    check({ remoteIpPrefix: remoteCidr, remoteGroupId, portRangeMin, portRangeMax }) {
      if (!remoteCidr === !remoteGroupId)
        throw invalidInput("exactly one of remoteIpPrefix and remoteGroupId is required");
      if (remoteCidr && !parseCidr(remoteCidr)) throw invalidInput(`remoteIpPrefix ${remoteCidr} is not a CIDR`);
      if ((portRangeMin ?? 0) > (portRangeMax ?? Infinity)) throw invalidInput("portRangeMin is above portRangeMax");
    },
    make(input, { tenant, parent }) {
      checkWritable(parent);
      const { direction, protocol, description, remoteIpPrefix: remoteCidr, remoteGroupId } = input;
      const portRangeMin = input.portRangeMin ?? undefined;
      const portRangeMax = input.portRangeMax ?? undefined;
      const remoteGroup = remoteGroupId ? target(securityGroups, { tenant, params: [remoteGroupId] }) : undefined;
      const fields = { parent, direction, protocol, portRangeMin, portRangeMax, remoteCidr, remoteGroup, description };
      for (const rule of rules.all(tenant, parent)) {
        if (IDENTITY.every((key) => rule[key] === fields[key])) throw conflict("the group already has this rule");
      }
      return addRule(tenant, fields);
    },
  },
  get: false,
  delete: { check: (rule) => checkWritable(rule.parent) },
  control: { parentField: "securityGroupId", sharedFields: ["description", "createdAt"] },
});
