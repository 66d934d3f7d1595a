import * as v from "valibot";
import { removePort } from "../compute/ports";
import { accept, list, type Routes, show, type Wire } from "../http/call";
import { formatCidr, parseCidr } from "../platform/addresses";
import type { Vpc } from "../platform/records";
import { inUse, invalid, late, optionalText, parse, raise, requiredText } from "../platform/refusal";
import { networkTags, optionalTags } from "../platform/tags";
import { checkQuota, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";
import { addGateway, removeGateway } from "./gateways";
import { removeSubnet } from "./subnets";
import { update } from "./update";

const VPC: ResourceType = { name: "vpc", prefix: "vpc", errorStatus: "error" };

export const vpcSchema = v.object({
  name: requiredText,
  cidrBlock: requiredText,
  description: optionalText,
  dnsLabel: optionalText,
  gateway: v.nullish(v.picklist(["none", "public_ip"])),
  tags: optionalTags,
});

export const vpcWire: Wire<Vpc> = (vpc, spell, tenant) =>
  omitEmpty({
    id: spell("vpc", vpc.id),
    name: vpc.name,
    description: vpc.description,
    cidrBlock: formatCidr(vpc.block),
    status: vpc.status,
    isDefault: vpc.isDefault,
    subnetCount: vpc.subnets.size,
    dnsLabel: vpc.dnsLabel,
    dnsDomain: vpc.status === "creating" ? undefined : `${vpc.dnsLabel}.${tenant.name}.mock.fm.internal.`,
    tags: shownTags(vpc),
    createdAt: vpc.createdAt,
    updatedAt: vpc.updatedAt,
  });

function labelFromName(tenant: Tenant, name: string): string {
  const folded = name.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const base = folded.replace(/[^a-z\d]+/g, "-").replace(/^-|-$/g, "") || "vpc";
  for (let attempt = 1; ; attempt++) {
    const suffix = attempt === 1 ? "" : `-${attempt}`;
    const label = base.slice(0, 63 - suffix.length).replace(/-$/, "") + suffix;
    if (!tenant.dnsLabels.has(label)) return label;
  }
}

export function createVpc(tenant: Tenant, input: v.InferOutput<typeof vpcSchema>): Work<Vpc> {
  const block = parseCidr(input.cidrBlock) ?? raise(invalid("cidrBlock", "is not a CIDR"));
  const tags = initialTags(tenant, networkTags, input.tags);
  const { dnsLabel } = input;
  if (dnsLabel && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(dnsLabel)) throw invalid("dnsLabel", "is not a DNS label");

  function insert(): Vpc {
    checkQuota(tenant, "vpcs", tenant.vpcs.size + 1);
    if (dnsLabel && tenant.dnsLabels.has(dnsLabel)) {
      throw late(409, "VPCDNSLabelTaken", `another VPC has the DNS label ${dnsLabel}`);
    }
    const vpc: Vpc = {
      ...newRecord(tenant, "creating", { ...input, tags }),
      block,
      dnsLabel: dnsLabel ?? labelFromName(tenant, input.name),
      isDefault: false,
      subnets: new Set(),
      ports: new Set(),
      publicIps: new Set(),
      routes: new Map(),
      routesWrittenAt: 0,
    };
    if (tenant.settings.stampVpcs) vpc.stampedTags = { frostmoln_enclave_key: vpc.id.slice(0, 8) };
    if (input.gateway === "public_ip") addGateway(tenant, vpc, { origin: "vpc_create" });
    tenant.vpcs.set(vpc.id, vpc);
    tenant.dnsLabels.add(vpc.dnsLabel);
    return vpc;
  }

  return creation(VPC, { insert, remove: (vpc) => removeVpc(tenant, vpc), readyStatus: "active" });
}

export function removeVpc(tenant: Tenant, vpc: Vpc): void {
  for (const port of vpc.ports) removePort(tenant, port);
  for (const subnet of vpc.subnets) removeSubnet(tenant, subnet);
  if (vpc.gateway) removeGateway(tenant, vpc.gateway);
  tenant.dnsLabels.delete(vpc.dnsLabel);
  tenant.vpcs.discard(vpc);
}

export const vpcRoutes: Routes = {
  "POST /vpcs": (call) => accept(call, createVpc(call.tenant, parse(vpcSchema, call.body)), vpcWire),
  "GET /vpcs": (call) => list(call, "vpcs", call.tenant.vpcs.values(), vpcWire),
  "GET /vpcs/:id": (call) => show(call, call.tenant.vpcs.require(call.id), vpcWire),
  "PUT /vpcs/:id": (call) => update(call, call.tenant.vpcs.require(call.id), vpcWire),
  "DELETE /vpcs/:id": (call) => {
    const vpc = call.tenant.vpcs.require(call.id);
    const work = change(VPC, "delete", vpc, {
      check() {
        if (vpc.ports.size > 0) throw late(409, "resource_in_use", `the VPC still has ${vpc.ports.size} port(s) in it`);
        if (call.query.force !== "true" && (vpc.subnets.size > 0 || vpc.gateway)) {
          throw inUse("the VPC still has subnets or a gateway");
        }
      },
      apply: () => removeVpc(call.tenant, vpc),
    });
    return accept(call, work);
  },
};
