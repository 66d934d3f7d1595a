import * as v from "valibot";
import { removePort } from "../compute/ports";
import { accept, list, type Routes, show, type Wire } from "../http/call";
import {
  addressPool,
  contains,
  formatAddress,
  formatCidr,
  isHostOf,
  overlaps,
  parseAddress,
  parseCidr,
} from "../platform/addresses";
import { isZone } from "../platform/catalog";
import type { Subnet } from "../platform/records";
import { conflict, invalid, late, optionalText, parse, raise, requiredText } from "../platform/refusal";
import { networkTags, optionalTags } from "../platform/tags";
import { initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";
import { update } from "./update";

const SUBNET: ResourceType = { name: "subnet", prefix: "sub", errorStatus: "error" };
const PLATFORM_RESOLVERS = ["192.0.2.53", "192.0.2.54"];

export const subnetSchema = v.object({
  name: requiredText,
  cidrBlock: requiredText,
  vpcId: requiredText,
  description: optionalText,
  availabilityZone: optionalText,
  gatewayIp: optionalText,
  dnsNameservers: v.nullish(v.array(v.pipe(v.string(), v.ip("is not an IP address"))), []),
  tags: optionalTags,
});

export const subnetWire: Wire<Subnet> = (subnet, spell) =>
  omitEmpty({
    id: spell("sub", subnet.id),
    name: subnet.name,
    description: subnet.description,
    vpcId: spell("vpc", subnet.vpc.id),
    cidrBlock: formatCidr(subnet.block),
    availabilityZone: subnet.zone,
    gatewayIp: subnet.gatewayIp,
    dnsServers: subnet.dnsServers,
    availableIpCount: subnet.pool.available(),
    status: subnet.status,
    tags: shownTags(subnet),
    createdAt: subnet.createdAt,
  });

export function createSubnet(tenant: Tenant, input: v.InferOutput<typeof subnetSchema>): Work<Subnet> {
  const block = parseCidr(input.cidrBlock) ?? raise(invalid("cidrBlock", "is not a CIDR"));
  const router = parseAddress(
    input.gatewayIp ?? formatAddress(block, block.length < block.bits ? block.first + 1n : 0n),
  );
  if (!router || !isHostOf(block, router)) {
    throw input.gatewayIp ? invalid("gatewayIp", "is no host of the subnet") : invalid("cidrBlock", "is too small");
  }
  const zone = input.availabilityZone;
  if (zone && !isZone(zone)) throw invalid("availabilityZone", `${zone} is not a zone`);
  const tags = initialTags(tenant, networkTags, input.tags);

  const fresh = creation(SUBNET, {
    insert() {
      const vpc = tenant.vpcs.require(input.vpcId);
      if (!contains(vpc.block, block)) throw invalid("cidrBlock", `is outside the VPC's ${formatCidr(vpc.block)}`);
      const sibling = [...vpc.subnets].find((each) => overlaps(each.block, block));
      if (sibling) throw conflict(`${input.cidrBlock} overlaps the subnet ${sibling.name}`);
      const subnet: Subnet = {
        ...newRecord(tenant, "creating", { ...input, tags }),
        vpc,
        block,
        zone,
        gatewayIp: formatAddress(block, router.first),
        dnsServers: input.dnsNameservers.length > 0 ? input.dnsNameservers : PLATFORM_RESOLVERS,
        pool: addressPool(block, router.first),
        ports: new Set(),
      };
      tenant.subnets.set(subnet.id, subnet);
      vpc.subnets.add(subnet);
      return subnet;
    },
    remove: (subnet) => removeSubnet(tenant, subnet),
    readyStatus: "active",
  });

  // A create is idempotent on name, CIDR and VPC, even while that subnet is being deleted.
  const twin = [...(tenant.vpcs.find(input.vpcId)?.subnets ?? [])].find(
    (each) => each.name === input.name && formatCidr(each.block) === formatCidr(block),
  );
  return twin ? { ...fresh, start: () => ({ subject: twin, land() {}, undo() {} }) } : fresh;
}

export function removeSubnet(tenant: Tenant, subnet: Subnet): void {
  for (const port of subnet.ports) removePort(tenant, port);
  subnet.vpc.subnets.delete(subnet);
  tenant.subnets.discard(subnet);
}

export const subnetRoutes: Routes = {
  "POST /subnets": (call) => accept(call, createSubnet(call.tenant, parse(subnetSchema, call.body)), subnetWire),
  "GET /subnets": (call) => list(call, "subnets", call.tenant.subnets.values(), subnetWire),
  "GET /subnets/:id": (call) => show(call, call.tenant.subnets.require(call.id), subnetWire),
  "PUT /subnets/:id": (call) => update(call, call.tenant.subnets.require(call.id), subnetWire),
  "DELETE /subnets/:id": (call) => {
    const subnet = call.tenant.subnets.require(call.id);
    const work = change(SUBNET, "delete", subnet, {
      check() {
        const { size } = subnet.ports;
        if (size > 0) throw late(409, "resource_in_use", `the subnet still has ${size} port(s) in it`);
      },
      apply: () => removeSubnet(call.tenant, subnet),
    });
    return accept(call, work);
  },
};
