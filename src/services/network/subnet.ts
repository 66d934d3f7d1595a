import ipaddr from "ipaddr.js";
import {
  addressType,
  allTimeouts,
  checkAddress,
  checkCidr,
  cidrType,
  computed,
  createdAt,
  entity,
  identifier,
  isKnown,
  liesOutside,
  listOf,
  lookupOf,
  looseTags,
  notEmpty,
  nullable,
  number,
  offeredZones,
  optional,
  optionalComputed,
  parentId,
  required,
  string,
} from "../../engine";
import { vpc } from "./vpc";

const replace = "the platform cannot change that on an existing subnet";

/** The first and the last address of an IPv4 range belong to no host. */
function isNoHost(address: string | null, cidr: string): boolean {
  if (!address || !ipaddr.IPv4.isValidCIDR(cidr)) return liesOutside(address, cidr);
  const ends = [ipaddr.IPv4.networkAddressFromCIDR(cidr), ipaddr.IPv4.broadcastAddressFromCIDR(cidr)];
  return liesOutside(address, cidr) || ends.map(String).includes(address);
}

export const subnet = entity({
  noun: "subnet",
  doc: "A range of addresses in a VPC, for instances to join.",
  path: "/subnets",
  list: { key: "subnets" },
  tags: looseTags,
  timeouts: allTimeouts("5m"),
  uniqueBy: ["name", "cidr", "vpc_id"],
  plan({ config: { gateway_ip, cidr }, action, refuse }) {
    if (action() !== "replace" || !isKnown(gateway_ip) || !isKnown(cidr) || !isNoHost(gateway_ip, cidr)) return;
    const detail = `${gateway_ip} is not the address of a host in ${cidr}.`;
    refuse({ summary: "The platform would refuse gateway_ip", detail, at: "gateway_ip" });
  },
  async verify({ vpc_id: id, cidr }, api) {
    const range = id && (await vpc.find(api, { id }))?.shown.cidr;
    return { cidr: liesOutside(cidr, range) && `${cidr} is not within the VPC's range, ${range}.` };
  },
  attributes: {
    id: identifier("ID of the subnet."),
    name: required(string, "Name of the subnet.", { check: notEmpty, alwaysSend: true }),
    description: optional(string, "What the subnet is for.", { alwaysSend: true }),
    vpc_id: parentId("frostmoln_vpc", "VPC that the subnet is in.", replace),
    cidr: required(cidrType, "Address range, such as `10.0.1.0/24`. It must lie within the VPC's range.", {
      field: "cidrBlock",
      replace,
      check: checkCidr,
    }),
    zone: optionalComputed(
      nullable(string),
      "Availability zone. The data source `frostmoln_regions` lists the zones.",
      {
        field: "availabilityZone",
        replace,
        references: offeredZones,
      },
    ),
    gateway_ip: optionalComputed(
      nullable(addressType),
      "Address of the subnet's router. If not set, the platform chooses.",
      {
        replace,
        check: (address) => (address ? checkAddress(address) : undefined),
      },
    ),
    dns_servers: optionalComputed(
      listOf(addressType),
      "Addresses of the DNS resolvers. If not set or empty, the platform's own are used.",
      {
        send: "dnsNameservers",
        replace,
        replaceIf: (planned) => Boolean(planned?.length),
        check: (addresses) => addresses.map(checkAddress).find(Boolean),
      },
    ),
    available_ips: computed(number, "Number of free addresses.", { field: "availableIpCount" }),
    status: computed(nullable(string), "Status, such as `active`."),
    created_at: createdAt,
  },
});

export const subnetLookup = lookupOf(subnet, {
  doc: "An existing subnet, by its ID or its name.",
  by: ["id", "name"],
  narrowBy: ["vpc_id"],
  emptyStrings: true,
});
