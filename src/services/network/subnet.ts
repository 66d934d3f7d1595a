import * as v from "valibot";
import { collection } from "../../api/collection";
import { sameId } from "../../api/ids";
import { many, numberOrZero, someText, tags, text, textOrNull } from "../../api/shapes";
import { addressType, checkAddress, checkCidr, cidrType, sameCidr } from "../../engine/addresses";
import { notEmpty } from "../../engine/checks";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { networkTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import { computed, listOf, nullable, number, optional, optionalComputed, required, string } from "../../framework";
import { updateLabels } from "./labels";

const Subnet = v.object({
  id: someText,
  name: text,
  description: textOrNull,
  cidrBlock: text,
  vpcId: text,
  availabilityZone: textOrNull,
  gatewayIp: textOrNull,
  dnsServers: many(text),
  availableIpCount: numberOrZero,
  status: textOrNull,
  createdAt: textOrNull,
  tags,
});

export const subnets = collection({ path: "/subnets", key: "subnets", item: Subnet });

export const subnetFacts = (subnet: v.InferOutput<typeof Subnet>) => ({
  name: subnet.name,
  description: subnet.description,
  cidr: subnet.cidrBlock,
  vpc_id: subnet.vpcId,
  zone: subnet.availabilityZone,
  gateway_ip: subnet.gatewayIp,
  available_ips: subnet.availableIpCount,
  status: subnet.status,
  created_at: subnet.createdAt,
});

const replace = "the platform fixes it when the subnet is made";

export const subnetAttributes = {
  id: identifier("ID of the subnet."),
  name: required(string, "Name of the subnet.", { check: notEmpty }),
  description: optional(string, "What the subnet is for."),
  vpc_id: required(idType, "VPC that it is in.", { replace, check: checkId }),
  cidr: required(cidrType, "Address range within the VPC's, such as `10.0.1.0/24`.", { replace, check: checkCidr }),
  zone: optionalComputed(nullable(string), "Availability zone.", { replace }),
  gateway_ip: optionalComputed(nullable(addressType), "Address of its router. Left out, the platform chooses.", {
    replace,
    check: (address) => (address ? checkAddress(address) : undefined),
  }),
  dns_servers: optionalComputed(
    nullable(listOf(addressType)),
    "Resolvers. Left out or empty, the platform's own are used.",
    {
      replace,
      check: (addresses) => addresses?.map(checkAddress).find(Boolean),
      // An empty list asks for nothing in particular.
      replaceIf: (planned) => Boolean(planned?.length),
    },
  ),
  available_ips: computed(number, "Number of free addresses."),
  status: computed(nullable(string), "Status, such as `active`.", { stable: true }),
  created_at: computed(nullable(string), "Time of creation.", { stable: true }),
};

export const subnet = objectResource({
  noun: "subnet",
  doc: "A range of addresses in a VPC, for instances to join.",
  attributes: subnetAttributes,
  tags: networkTags,
  timeouts: allTimeouts("5m"),
  listed: subnets,
  store: () => subnets,

  observe: (found, prior) => ({
    ...subnetFacts(found),
    dns_servers: prior.dns_servers?.length === 0 ? prior.dns_servers : found.dnsServers,
  }),
  create: (input, tags) => ({
    body: {
      name: input.name,
      cidrBlock: input.cidr,
      vpcId: input.vpc_id,
      description: input.description || undefined,
      availabilityZone: input.zone || undefined,
      gatewayIp: input.gateway_ip || undefined,
      dnsNameservers: input.dns_servers?.length ? input.dns_servers : undefined,
      tags,
    },
  }),
  matches: (found, { name, cidr, vpc_id }) =>
    found.name === name && sameId(found.vpcId, vpc_id) && sameCidr(found.cidrBlock, cidr ?? ""),
  // Otherwise two resources would own one subnet, and destroying either would take it from the other.
  existing: "refused",
  update: (update, { api }) => updateLabels(api, subnets, update),
});
