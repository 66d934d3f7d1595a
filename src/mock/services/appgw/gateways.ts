import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byTag, kind } from "../../kind/kind";
import { formatCidr } from "../../platform/addresses";
import { newRecord } from "../../platform/record";
import { inUse, optionalText, requiredText } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { optionalTags } from "../../platform/tags";
import { checkQuota } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import * as network from "../network/shared";
import { requireFlavor, VERSION } from "./catalog";
import { refuseIf, tagged } from "./common";
import { type Gateway, gateways, policies } from "./records";

const gatewayWire: Wire<Gateway> = (gateway, spell, tenant) => ({
  ...omitEmpty({
    id: gateways.spell(spell, gateway),
    tenantId: spell("ten", tenant.id),
    name: gateway.name,
    flavorId: gateway.flavorId,
    version: VERSION,
    status: shownStatus(gateway),
    vpcId: network.vpcs.spell(spell, gateway.subnet.vpc),
    subnetId: network.subnets.spell(spell, gateway.subnet),
    publicIpMode: gateway.publicIpMode,
    publicIpId: gateway.publicIpMode === "selected" ? network.publicIps.spell(spell, gateway.publicIp) : undefined,
    ...(gateway.provisioned && {
      publicIp: gateway.publicIp.address,
      privateIp: gateway.port.address,
      vpcCidr: formatCidr(gateway.subnet.vpc.block),
    }),
    configGeneration: gateway.configGeneration,
    configRevision: gateway.configRevision,
    configStatus: gateway.configStatus,
    configDetail: gateway.configDetail,
    configAppliedAt: gateway.configAppliedAt,
    appliedWafVersion: gateway.appliedWafVersion,
    wafPolicyId: policies.spell(spell, gateway.policy),
    createdAt: gateway.createdAt,
    updatedAt: gateway.updatedAt,
    deletedAt: gateway.deletedAt,
  }),
  tags: shownTags(gateway),
});

gateways.onRemove((tenant, gateway) => {
  network.ports.remove(tenant, gateway.port);
  network.securityGroups.remove(tenant, gateway.group);
  if (gateway.publicIpMode === "allocated") network.publicIps.remove(tenant, gateway.publicIp);
});

export const gatewayKind = kind(gateways, {
  ...tagged,
  name: "applicationGateways",
  path: "/application-gateways",
  wire: gatewayWire,
  mode: "operation",
  create: {
    body: v.object({
      name: requiredText,
      flavorId: requiredText,
      vpcId: requiredText,
      subnetId: requiredText,
      publicIpMode: v.picklist(["allocated", "selected"]),
      publicIpId: optionalText,
      version: v.optional(v.never("is chosen by the platform")),
      tags: optionalTags,
    }),
    check({ flavorId, vpcId, subnetId, publicIpMode, publicIpId }, { tenant }) {
      requireFlavor(tenant, flavorId);
      refuseIf((publicIpMode === "selected") !== Boolean(publicIpId), "publicIpId goes with the mode selected only");
      const vpc = network.vpcs.find(tenant, vpcId);
      refuseIf(
        !vpc || network.subnets.find(tenant, subnetId)?.vpc !== vpc,
        `the VPC ${vpcId} has no subnet ${subnetId}`,
      );
    },
    make({ name, flavorId, subnetId, publicIpMode, publicIpId }, { tenant, tags }) {
      checkQuota(tenant, "applicationGateways", gateways.all(tenant).length + 1);
      const subnet = network.subnets.require(tenant, subnetId);
      if (subnet.pool.available() === 0) throw inUse("the subnet has no free address");
      const publicIp = publicIpId ? network.publicIps.require(tenant, publicIpId) : network.addPublicIp(tenant);
      if (publicIp.port || publicIp.gateway) throw inUse(`${publicIp.address} is already in use`);
      if (!publicIpId) publicIp.platformMade = true;
      const record = newRecord(tenant, "creating", { name, tags });
      const group = network.addGroup(tenant, { name: `appgw-${record.id}`, managedBy: "application-gateway" });
      group.platformMade = true;
      const port = network.addPort(tenant, { subnet, groups: [group] });
      network.attachPublicIp(tenant, publicIp, port);
      const config = { configGeneration: 0, configStatus: "pending", appliedWafVersion: 0, childWrittenAt: 0 };
      return { ...record, ...config, flavorId, subnet, publicIpMode, publicIp, port, group, provisioned: false };
    },
    readyStatus: "running",
    done(gateway) {
      gateway.provisioned = true;
    },
    reply: (gateway) => ({ gateway }),
  },
  list: { key: "gateways", paging: "none", filters: { tag: byTag } },
  update: {
    method: "PATCH",
    mode: "sync",
    body: v.strictObject({ name: v.nullish(requiredText), tags: optionalTags }),
  },
  delete: { busy: ["deleting"], softStatus: "deleted" },
  control: {
    hidden: ({ serving }) => ({ serving }),
    seedDefaults: { name: "seeded", flavorId: "agw.co1.medium", publicIpMode: "allocated" },
    patch: {
      body: v.partial(
        v.object({
          configGeneration: count,
          configRevision: count,
          configStatus: v.picklist(["pending", "applying", "applied", "failed", "unknown"]),
          configDetail: v.string(),
          deletedAt: v.string(),
        }),
      ),
      apply: (gateway, input) => void Object.assign(gateway, input),
    },
  },
});
