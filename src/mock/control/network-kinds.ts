import * as v from "valibot";
import { createGateway, gatewaySchema, gatewayWire, pin, removeGateway } from "../network/gateways";
import {
  attachPublicIp,
  createPublicIp,
  detachPublicIp,
  publicIpSchema,
  publicIpWire,
  removePublicIp,
} from "../network/public-ips";
import { createRule, removeRule, ruleSchema, ruleWire } from "../network/security-group-rules";
import { createGroup, groupSchema, groupWire, removeGroup } from "../network/security-groups";
import { createSubnet, removeSubnet, subnetSchema, subnetWire } from "../network/subnets";
import { createVpc, removeVpc, vpcSchema, vpcWire } from "../network/vpcs";
import { invalid, optionalText, raise, requiredText } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";
import { doAtOnce } from "../platform/work";
import { ALL_SHARED_FIELDS, objectKind, TAG_FIELDS } from "./object-kind";

export const vpcs = objectKind({
  collection: (tenant) => tenant.vpcs,
  wire: vpcWire,
  seedFields: vpcSchema.entries,
  seedDefaults: { name: "seeded", cidrBlock: "10.0.0.0/16" },
  create: (tenant, input) => doAtOnce(createVpc(tenant, input)),
  sharedFields: ALL_SHARED_FIELDS,
  patchFields: { isDefault: v.optional(v.boolean()) },
  patch: (_tenant, vpc, input) => Object.assign(vpc, input),
  remove: removeVpc,
});

export const subnets = objectKind({
  collection: (tenant) => tenant.subnets,
  wire: subnetWire,
  seedFields: subnetSchema.entries,
  seedDefaults: { name: "seeded" },
  create: (tenant, input) => doAtOnce(createSubnet(tenant, input)),
  sharedFields: ALL_SHARED_FIELDS,
  remove: removeSubnet,
});

export const gateways = objectKind({
  collection: (tenant) => tenant.gateways,
  wire: gatewayWire,
  seedFields: gatewaySchema.entries,
  seedDefaults: { mode: "public_ip" },
  create: createGateway,
  sharedFields: ["status", ...TAG_FIELDS],
  patchFields: {
    publicIpId: optionalText,
    origin: v.optional(v.picklist(["explicit", "explicit_public_ip", "implicit_public_ip", "vpc_create", "legacy"])),
  },
  patch(tenant, gateway, { publicIpId, origin }) {
    if (publicIpId) pin(tenant, gateway, tenant.publicIps.require(publicIpId));
    gateway.origin = origin ?? gateway.origin;
    if (origin !== "legacy") return;
    // A legacy gateway has no record of its own, and goes by its VPC's ID.
    tenant.gateways.delete(gateway.id);
    Object.assign(gateway, { id: gateway.vpc.id, position: ++tenant.created });
    tenant.gateways.set(gateway.id, gateway);
  },
  remove: removeGateway,
});

export const securityGroups = objectKind({
  collection: (tenant) => tenant.securityGroups,
  wire: groupWire,
  hidden: ({ managedBy, internal }) => ({ managedBy, internal }),
  seedFields: groupSchema.entries,
  seedDefaults: { name: "seeded" },
  create: (tenant, input) => doAtOnce(createGroup(tenant, input)),
  sharedFields: ["name", "description", "createdAt", ...TAG_FIELDS],
  patchFields: { managedBy: v.nullish(requiredText), internal: v.optional(v.boolean()) },
  patch(_tenant, group, { managedBy, internal }) {
    if (managedBy !== undefined) group.managedBy = managedBy ?? undefined;
    group.internal = internal ?? group.internal;
  },
  remove: removeGroup,
});

export const securityGroupRules = objectKind({
  collection: (tenant) => tenant.securityGroupRules,
  wire: ruleWire,
  hidden: (rule, spell) => ({ securityGroupId: spell("sg", rule.group.id) }),
  seedFields: { ...ruleSchema.entries, securityGroupId: requiredText },
  create: (tenant, input) => doAtOnce(createRule(tenant, tenant.securityGroups.require(input.securityGroupId), input)),
  sharedFields: ["description", "createdAt"],
  remove: removeRule,
});

const binding = { instanceId: v.nullish(requiredText), portId: v.nullish(requiredText) };

function boundPort(tenant: Tenant, { instanceId, portId }: { instanceId?: string | null; portId?: string | null }) {
  if (portId) return tenant.ports.require(portId);
  if (instanceId) return tenant.instances.require(instanceId).ports[0] ?? raise(invalid("instanceId", "has no port"));
  return undefined;
}

export const publicIps = objectKind({
  collection: (tenant) => tenant.publicIps,
  wire: publicIpWire,
  hidden: (ip, spell) => ({ instanceId: spell("ins", ip.port?.instance.id) }),
  seedFields: { ...publicIpSchema.entries, ...binding },
  create(tenant, input) {
    const port = boundPort(tenant, input);
    const ip = doAtOnce(createPublicIp(tenant, input));
    try {
      if (port) attachPublicIp(tenant, ip, port);
    } catch (error) {
      removePublicIp(tenant, ip);
      throw error;
    }
    return ip;
  },
  sharedFields: ["status", "createdAt", ...TAG_FIELDS],
  patchFields: binding,
  patch(tenant, ip, input) {
    const port = boundPort(tenant, input);
    if (port) attachPublicIp(tenant, ip, port);
    else if (input.instanceId === null || input.portId === null) detachPublicIp(ip);
  },
  remove: removePublicIp,
});
