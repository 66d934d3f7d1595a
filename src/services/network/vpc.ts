import {
  allTimeouts,
  bool,
  checkCidr,
  cidrType,
  computed,
  entity,
  identifier,
  KEEP,
  lookupOf,
  looseTags,
  matching,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  optionalComputed,
  required,
  string,
  timestamps,
} from "../../engine";

export const vpc = entity({
  noun: "VPC",
  doc: "A private network. It has no internet access and no DNS until you add a `frostmoln_gateway`.",
  path: "/vpcs",
  list: { key: "vpcs" },
  tags: looseTags,
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("ID of the VPC."),
    name: required(string, "Name of the VPC.", { check: notEmpty, alwaysSend: true }),
    description: optional(string, "What the VPC is for.", { alwaysSend: true }),
    cidr: required(cidrType, "Address range, such as `10.0.0.0/16`.", {
      field: "cidrBlock",
      replace: "the platform cannot change a VPC's address range",
      check: checkCidr,
    }),
    dns_label: optionalComputed(
      nullableString,
      "The VPC's label in `dns_domain`. By default it is derived from the name. It cannot be changed later.",
      {
        unchangeable: "for another label, create a new VPC",
        check: matching(
          /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/,
          "A DNS label has 1 to 63 lowercase letters, digits and hyphens, with no hyphen at either end.",
        ),
      },
    ),
    enable_dns_hostnames: optionalComputed(nullable(bool), "Has no effect: instances always have DNS names.", {
      local: true,
      deprecated: true,
    }),
    dns_domain: computed(nullableString, "Internal DNS domain, with its final dot.", { absent: KEEP }),
    status: computed(nullableString, "Status, such as `active`."),
    is_default: computed(bool, "Whether this is the tenant's default VPC."),
    subnet_count: computed(number, "Number of subnets in the VPC."),
    ...timestamps,
  },
  advice: () => ({ VPCDNSLabelTaken: "Choose another dns_label, or leave it out." }),
  delete: ({ remove }) => remove({ query: { force: "true" } }),
});

export const vpcLookup = lookupOf(vpc, {
  doc: "An existing VPC, by its ID or its name.",
  by: ["id", "name"],
  omit: ["updated_at"],
  emptyStrings: true,
  attributes: { enable_dns_hostnames: computed(bool, "Always `true`.", { deprecated: true, field: false }) },
  complete: async () => ({ enable_dns_hostnames: true }),
});
