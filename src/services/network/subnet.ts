import { allTimeouts, entity, lookupOf, looseTags, notEmpty, parentId, verifyZone } from "../../engine";
import { addressType, checkAddress, checkCidr, cidrType } from "../../engine/addresses";
import { computed, createdAt, identifier, optional, optionalComputed, required } from "../../engine/attributes";
import { listOf, nullable, number, string } from "../../framework";
import { verifyRange } from "./subnet-range";

const replace = "the platform fixes it when the subnet is made";

export const subnet = entity({
  noun: "subnet",
  doc: "A range of addresses in a VPC, for instances to join.",
  version: 1,
  route: { path: "/subnets", list: { key: "subnets" }, update: "PUT" },
  tags: looseTags,
  timeouts: allTimeouts("5m"),
  uniqueBy: ["name", "cidr", "vpc_id"],
  verify: verifyRange,
  attributes: {
    id: identifier("ID of the subnet."),
    name: required(string, "Name of the subnet.", { check: notEmpty, alwaysSend: true }),
    description: optional(string, "What the subnet is for.", { alwaysSend: true }),
    vpc_id: parentId("VPC that it is in.", replace),
    cidr: required(cidrType, "Address range within the VPC's, such as `10.0.1.0/24`.", {
      field: "cidrBlock",
      replace,
      check: checkCidr,
    }),
    zone: optionalComputed(nullable(string), "Availability zone.", {
      field: "availabilityZone",
      replace,
      verify: verifyZone,
    }),
    gateway_ip: optionalComputed(nullable(addressType), "Address of its router. Left out, the platform chooses.", {
      replace,
      check: (address) => (address ? checkAddress(address) : undefined),
    }),
    dns_servers: optionalComputed(listOf(addressType), "Resolvers. Left out or empty, the platform's own are used.", {
      sendAs: "dnsNameservers",
      replace,
      replaceIf: (planned) => Boolean(planned?.length),
      check: (addresses) => addresses.map(checkAddress).find(Boolean),
    }),
    available_ips: computed(number, "Number of free addresses.", { field: "availableIpCount" }),
    status: computed(nullable(string), "Status, such as `active`.", { stable: true }),
    created_at: createdAt,
  },
});

export const subnetLookup = lookupOf(subnet, {
  doc: "An existing subnet, by its ID or its name.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  emptyStrings: true,
});
