import * as v from "valibot";
import { collection } from "../../api/collection";
import { flag, numberOrZero, someText, tags, text, textOrNull } from "../../api/shapes";
import { checkCidr, cidrType, sameCidr } from "../../engine/addresses";
import { notEmpty } from "../../engine/checks";
import { remove } from "../../engine/delete";
import { identifier } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { networkTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import {
  bool,
  computed,
  Failure,
  nullable,
  number,
  optional,
  optionalComputed,
  required,
  string,
  UNKNOWN,
} from "../../framework";
import { updateLabels } from "./labels";

const Vpc = v.object({
  id: someText,
  name: text,
  description: textOrNull,
  cidrBlock: text,
  status: textOrNull,
  isDefault: flag,
  subnetCount: numberOrZero,
  dnsLabel: textOrNull,
  dnsDomain: textOrNull,
  createdAt: textOrNull,
  updatedAt: textOrNull,
  tags,
});

export const vpcs = collection({ path: "/vpcs", key: "vpcs", item: Vpc });

export const vpcFacts = (vpc: v.InferOutput<typeof Vpc>) => ({
  name: vpc.name,
  description: vpc.description,
  cidr: vpc.cidrBlock,
  status: vpc.status,
  is_default: vpc.isDefault,
  subnet_count: vpc.subnetCount,
  dns_label: vpc.dnsLabel,
  dns_domain: vpc.dnsDomain,
  created_at: vpc.createdAt,
});

export const vpcAttributes = {
  id: identifier("ID of the VPC."),
  name: required(string, "Name of the VPC.", { check: notEmpty }),
  description: optional(string, "What the VPC is for."),
  cidr: required(cidrType, "Address range, such as `10.0.0.0/16`.", {
    replace: "the platform cannot renumber a VPC",
    check: checkCidr,
  }),
  dns_label: optionalComputed(
    nullable(string),
    "Label in its DNS domain, by default made from the name. It cannot be changed later.",
    {
      stable: true,
      check: (label) =>
        /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(label ?? "")
          ? undefined
          : "A DNS label has 1 to 63 lowercase letters, digits and hyphens, with no hyphen at either end.",
    },
  ),
  enable_dns_hostnames: optionalComputed(nullable(bool), "Has no effect: instances always have DNS names.", {
    stable: true,
    local: true,
    deprecated: true,
  }),
  dns_domain: computed(nullable(string), "Internal DNS domain, with its final dot.", { stable: true }),
  status: computed(nullable(string), "Status, such as `active`.", { stable: true }),
  is_default: computed(bool, "Whether this is the tenant's default VPC.", { stable: true }),
  subnet_count: computed(number, "Number of subnets in it."),
  created_at: computed(nullable(string), "Time of creation.", { stable: true }),
  updated_at: computed(nullable(string), "Time of the last change."),
};

const FIXED_LABEL = "A VPC's dns_label cannot be changed";
const fixedLabel = (label: string | null) =>
  `It is ${JSON.stringify(label)}. Put that back or leave dns_label out; for another label, replace the VPC with -replace.`;

export const vpc = objectResource({
  noun: "VPC",
  doc: "A private network. It has neither internet nor DNS until it has a `frostmoln_gateway`.",
  attributes: vpcAttributes,
  tags: networkTags,
  timeouts: allTimeouts("5m"),
  listed: vpcs,
  store: () => vpcs,
  advice: () => ({ VPCDNSLabelTaken: "Choose another dns_label, or leave it out." }),

  plan({ prior, planned, changed, replacedBy }, { warn }) {
    // An error here would also block destroy.
    if (prior && changed("dns_label") && planned.dns_label !== UNKNOWN && replacedBy().length === 0) {
      warn(FIXED_LABEL, `Apply will fail. ${fixedLabel(prior.dns_label)}`, "dns_label");
    }
  },
  observe: (found, prior) => ({
    ...vpcFacts(found),
    dns_domain: found.dnsDomain ?? prior.dns_domain,
    enable_dns_hostnames: prior.enable_dns_hostnames,
    updated_at: found.updatedAt,
  }),
  create: ({ name, cidr, description, dns_label }, tags) => ({
    body: { name, cidrBlock: cidr, description: description || undefined, dnsLabel: dns_label ?? undefined, tags },
  }),
  matches: (found, { name, cidr }) => found.name === name && sameCidr(found.cidrBlock, cidr ?? ""),
  update(update, { api }) {
    if (update.changed("dns_label")) throw new Failure(FIXED_LABEL, fixedLabel(update.prior.dns_label), "dns_label");
    return updateLabels(api, vpcs, update);
  },
  delete: (id, _, writing) => remove(vpcs, id, writing, { query: { force: "true" } }),
});
