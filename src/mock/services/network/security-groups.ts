import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byName, kind } from "../../kind/kind";
import { toUuid } from "../../platform/ids";
import { newRecord } from "../../platform/record";
import { inUse, optionalText, Refusal, requiredText } from "../../platform/refusal";
import { networkTags, optionalTags } from "../../platform/tags";
import { perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { rules, type SecurityGroup, securityGroups, vpcs } from "./records";
import { addRule, checkWritable, ruleWire } from "./security-group-rules";
import { update } from "./update";

const groupSchema = v.object({
  name: requiredText,
  description: optionalText,
  vpcId: optionalText,
  tags: optionalTags,
});

const groupWire: Wire<SecurityGroup> = (group, spell, tenant) =>
  omitEmpty({
    id: spell("sg", group.id),
    tenantId: spell("ten", tenant.id),
    name: group.name,
    description: group.description,
    vpcId: spell("vpc", group.vpcId),
    isDefault: group.isDefault,
    rules: rules.all(tenant, group).map((rule) => ruleWire(rule, spell, tenant)),
    tags: shownTags(group),
    createdAt: group.createdAt,
    updatedAt: group.updatedAt ?? group.createdAt,
  });

function checkLength(field: string, text: string | null | undefined, limit: number, late = false): void {
  if ([...(text ?? "")].length <= limit) return;
  throw new Refusal(400, "invalid_input", `${field} must be at most ${limit} characters`, { late });
}

/** A service that owns the group sets `managedBy` or `internal`, and gives it back with `securityGroups.remove`. */
export function addGroup(tenant: Tenant, fields: Partial<SecurityGroup> & { name: string }): SecurityGroup {
  const group = securityGroups.add(tenant, {
    ...newRecord(tenant, "active"),
    isDefault: false,
    referringRules: new Set(),
    ports: new Set(),
    ...fields,
  });
  for (const _family of ["IPv4", "IPv6"]) {
    addRule(tenant, { parent: group, direction: "egress", protocol: "any", platformMade: true });
  }
  return group;
}

/** Made when the tenant is set up. A control route can remove it, and then it is `gone`. */
export const defaultGroup = perTenant((tenant) =>
  addGroup(tenant, { name: "default", isDefault: true, platformMade: true, createdAt: "2026-01-01T00:00:00Z" }),
);

securityGroups.onRemove((_tenant, group) => {
  for (const port of group.ports) port.groups.delete(group);
});

export const groupKind = kind(securityGroups, {
  name: "securityGroups",
  path: "/security-groups",
  wire: groupWire,
  mode: "operation",
  tagRules: networkTags,
  create: {
    body: groupSchema,
    readyStatus: "active",
    check: ({ description }) => checkLength("description", description, 1024),
    make({ name, description, vpcId }, { tenant, tags }) {
      checkLength("name", name, 234, true);
      return addGroup(tenant, {
        name,
        description,
        tags,
        status: "creating",
        vpcId: vpcId && vpcs.require(tenant, vpcId).id,
      });
    },
  },
  list: { key: "securityGroups", filters: { name: byName, vpcId: (group, id) => group.vpcId === toUuid("vpc", id) } },
  update: {
    ...update,
    check(group, { name, description }) {
      checkWritable(group);
      checkLength("name", name, 234);
      checkLength("description", description, 1024);
    },
  },
  delete: {
    check(group) {
      checkWritable(group);
      if (group.isDefault) throw inUse("the default security group cannot be deleted");
      if (group.ports.size > 0) throw inUse(`the security group is on ${group.ports.size} port(s)`);
    },
  },
  control: {
    hidden: ({ managedBy, internal }) => ({ managedBy, internal }),
    seedDefaults: { name: "seeded" },
    sharedFields: ["name", "description", "createdAt", "tags"],
    patch: {
      body: v.object({ managedBy: v.nullish(requiredText), internal: v.optional(v.boolean()) }),
      apply(group, { managedBy, internal }) {
        if (managedBy !== undefined) group.managedBy = managedBy ?? undefined;
        group.internal = internal ?? group.internal;
      },
    },
  },
});
