import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import {
  AddressPool,
  contains,
  formatAddress,
  formatCidr,
  isHostOf,
  overlaps,
  parseAddress,
  parseCidr,
} from "../../platform/addresses";
import { newRecord } from "../../platform/record";
import { conflict, invalid, late, optionalText, raise, requiredText } from "../../platform/refusal";
import { isZone } from "../../platform/regions";
import { networkTags, optionalTags } from "../../platform/tags";
import { omitEmpty, shownTags } from "../../platform/wire";
import { type Subnet, subnets, vpcs } from "./records";
import { update } from "./update";

const PLATFORM_RESOLVERS = ["192.0.2.53", "192.0.2.54"];

const subnetSchema = v.object({
  name: requiredText,
  cidrBlock: requiredText,
  vpcId: requiredText,
  description: optionalText,
  availabilityZone: optionalText,
  gatewayIp: optionalText,
  dnsNameservers: v.nullish(v.array(v.pipe(v.string(), v.ip("is not an IP address"))), []),
  tags: optionalTags,
});

const subnetWire: Wire<Subnet> = (subnet, spell) =>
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

function addressesOf(input: v.InferOutput<typeof subnetSchema>) {
  const block = parseCidr(input.cidrBlock) ?? raise(invalid("cidrBlock", "is not a CIDR"));
  const router = parseAddress(
    input.gatewayIp ?? formatAddress(block, block.length < block.bits ? block.first + 1n : 0n),
  );
  if (!router || !isHostOf(block, router)) {
    throw input.gatewayIp ? invalid("gatewayIp", "is no host of the subnet") : invalid("cidrBlock", "is too small");
  }
  return { block, router };
}

subnets.onRemove((_tenant, subnet) => subnet.vpc.subnets.delete(subnet));
vpcs.onRemove((tenant, vpc) => {
  for (const subnet of vpc.subnets) subnets.remove(tenant, subnet);
});

export const subnetKind = kind(subnets, {
  name: "subnets",
  path: "/subnets",
  wire: subnetWire,
  mode: "operation",
  tagRules: networkTags,
  create: {
    body: subnetSchema,
    readyStatus: "active",
    check(input) {
      addressesOf(input);
      const zone = input.availabilityZone;
      if (zone && !isZone(zone)) throw invalid("availabilityZone", `${zone} is not a zone`);
    },
    // A create is idempotent on name, CIDR and VPC, even while that subnet is being deleted.
    existing(input, { tenant }) {
      const cidr = formatCidr(addressesOf(input).block);
      const siblings = [...(vpcs.find(tenant, input.vpcId)?.subnets ?? [])];
      return siblings.find((each) => each.name === input.name && formatCidr(each.block) === cidr);
    },
    make(input, { tenant, tags }) {
      const { block, router } = addressesOf(input);
      const vpc = vpcs.require(tenant, input.vpcId);
      if (!contains(vpc.block, block)) throw invalid("cidrBlock", `is outside the VPC's ${formatCidr(vpc.block)}`);
      const sibling = [...vpc.subnets].find((each) => overlaps(each.block, block));
      if (sibling) throw conflict(`${input.cidrBlock} overlaps the subnet ${sibling.name}`);
      const subnet: Subnet = {
        ...newRecord(tenant, "creating", { ...input, tags }),
        vpc,
        block,
        zone: input.availabilityZone,
        gatewayIp: formatAddress(block, router.first),
        dnsServers: input.dnsNameservers.length > 0 ? input.dnsNameservers : PLATFORM_RESOLVERS,
        pool: new AddressPool(block, router.first),
        ports: new Set(),
      };
      vpc.subnets.add(subnet);
      return subnet;
    },
  },
  list: { key: "subnets" },
  update,
  delete: {
    check(subnet) {
      const { size } = subnet.ports;
      if (size > 0) throw late(409, "resource_in_use", `the subnet still has ${size} port(s) in it`);
    },
  },
  control: { seedDefaults: { name: "seeded" } },
});
