import * as v from "valibot";
import { accept, list, type Routes, show, type Wire } from "../http/call";
import { toUuid } from "../platform/ids";
import type { SecurityGroup, Stored } from "../platform/records";
import { inUse, optionalText, parse, Refusal, requiredText } from "../platform/refusal";
import { networkTags, optionalTags } from "../platform/tags";
import { initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";
import { checkWritable, visibleGroup } from "./security-group-access";
import { addRule, removeRule, ruleWire } from "./security-group-rules";
import { update, updateSchema } from "./update";

const GROUP: ResourceType = { name: "security_group", prefix: "sg", errorStatus: "error" };

export const groupSchema = v.object({
  name: requiredText,
  description: optionalText,
  vpcId: optionalText,
  tags: optionalTags,
});

export const groupWire: Wire<SecurityGroup> = (group, spell, tenant) =>
  omitEmpty({
    id: spell("sg", group.id),
    tenantId: spell("ten", tenant.id),
    name: group.name,
    description: group.description,
    vpcId: spell("vpc", group.vpcId),
    isDefault: group.isDefault,
    rules: [...group.rules].map((rule) => ruleWire(rule, spell, tenant)),
    tags: shownTags(group),
    createdAt: group.createdAt,
    updatedAt: group.updatedAt ?? group.createdAt,
  });

function checkLength(field: string, text: string | null | undefined, limit: number, late = false): void {
  if ([...(text ?? "")].length <= limit) return;
  throw new Refusal(400, "invalid_input", `${field} must be at most ${limit} characters`, { late });
}

function addGroup(tenant: Tenant, record: Stored, vpcId?: string): SecurityGroup {
  const group: SecurityGroup = {
    ...record,
    vpcId,
    isDefault: record.id === tenant.defaultGroupId,
    rules: new Set(),
    referringRules: new Set(),
    ports: new Set(),
  };
  tenant.securityGroups.set(group.id, group);
  for (const _family of ["IPv4", "IPv6"]) {
    addRule(tenant, { group, direction: "egress", protocol: "any", platformMade: true });
  }
  return group;
}

export function addDefaultGroup(tenant: Tenant): void {
  const record = newRecord(tenant, "active", { name: "default" });
  addGroup(tenant, { ...record, id: tenant.defaultGroupId, platformMade: true, createdAt: "2026-01-01T00:00:00Z" });
}

export function createGroup(tenant: Tenant, input: v.InferOutput<typeof groupSchema>): Work<SecurityGroup> {
  const tags = initialTags(tenant, networkTags, input.tags);
  checkLength("description", input.description, 1024);
  return creation(GROUP, {
    insert() {
      checkLength("name", input.name, 234, true);
      const vpcId = input.vpcId && tenant.vpcs.require(input.vpcId).id;
      return addGroup(tenant, newRecord(tenant, "creating", { ...input, tags }), vpcId);
    },
    remove: (group) => removeGroup(tenant, group),
    readyStatus: "active",
  });
}

export function removeGroup(tenant: Tenant, group: SecurityGroup): void {
  for (const rule of [...group.rules, ...group.referringRules]) removeRule(tenant, rule);
  for (const port of group.ports) port.groups.delete(group);
  tenant.securityGroups.discard(group);
}

export const securityGroupRoutes: Routes = {
  "POST /security-groups": (call) => accept(call, createGroup(call.tenant, parse(groupSchema, call.body)), groupWire),
  "GET /security-groups": (call) => {
    const { name, vpcId } = call.query;
    const vpcUuid = vpcId && toUuid("vpc", vpcId);
    const groups = [...call.tenant.securityGroups.values()].filter(
      (group) => !group.internal && (!name || group.name === name) && (!vpcUuid || group.vpcId === vpcUuid),
    );
    return list(call, "securityGroups", groups, groupWire);
  },
  "GET /security-groups/:id": (call) => show(call, visibleGroup(call.tenant, call.id), groupWire),
  "PUT /security-groups/:id": (call) => {
    const group = visibleGroup(call.tenant, call.id);
    const { name, description } = parse(updateSchema, call.body);
    checkWritable(group);
    checkLength("name", name, 234);
    checkLength("description", description, 1024);
    return update(call, group, groupWire);
  },
  "DELETE /security-groups/:id": (call) => {
    const group = visibleGroup(call.tenant, call.id);
    const work = change(GROUP, "delete", group, {
      check() {
        checkWritable(group);
        if (group.isDefault) throw inUse("the default security group cannot be deleted");
        if (group.ports.size > 0) throw inUse(`the security group is on ${group.ports.size} port(s)`);
      },
      apply: () => removeGroup(call.tenant, group),
    });
    return accept(call, work);
  },
};
