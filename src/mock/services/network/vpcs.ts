import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { formatCidr, knownCidr, parseCidr } from "../../platform/addresses";
import { newRecord } from "../../platform/record";
import { inUse, invalid, late, optionalText, requiredText } from "../../platform/refusal";
import { networkTags, optionalTags } from "../../platform/tags";
import { checkQuota, perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { addGateway } from "./gateways";
import { type Vpc, vpcs } from "./records";
import { settings } from "./settings";
import { update } from "./update";

const dnsLabels = perTenant(() => new Set<string>());
vpcs.onRemove((tenant, vpc) => dnsLabels(tenant).delete(vpc.dnsLabel));

const vpcSchema = v.object({
  name: requiredText,
  cidrBlock: requiredText,
  description: optionalText,
  dnsLabel: optionalText,
  gateway: v.nullish(v.picklist(["none", "public_ip"])),
  tags: optionalTags,
});

/** It ends in a dot. */
export const dnsDomain = (tenant: Tenant, vpc: Vpc) => `${vpc.dnsLabel}.${tenant.name}.mock.fm.internal.`;

const vpcWire: Wire<Vpc> = (vpc, spell, tenant) =>
  omitEmpty({
    id: spell("vpc", vpc.id),
    name: vpc.name,
    description: vpc.description,
    cidrBlock: formatCidr(vpc.block),
    status: vpc.status,
    isDefault: vpc.isDefault,
    subnetCount: vpc.subnets.size,
    dnsLabel: vpc.dnsLabel,
    dnsDomain: vpc.status === "creating" ? undefined : dnsDomain(tenant, vpc),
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
    if (!dnsLabels(tenant).has(label)) return label;
  }
}

export const vpcKind = kind(vpcs, {
  name: "vpcs",
  path: "/vpcs",
  wire: vpcWire,
  mode: "operation",
  tagRules: networkTags,
  create: {
    body: vpcSchema,
    readyStatus: "active",
    check({ cidrBlock, dnsLabel }) {
      if (!parseCidr(cidrBlock)) throw invalid("cidrBlock", "is not a CIDR");
      if (dnsLabel && !/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/.test(dnsLabel))
        throw invalid("dnsLabel", "is not a DNS label");
    },
    make(input, { tenant, tags }) {
      const { dnsLabel } = input;
      checkQuota(tenant, "vpcs", vpcs.count(tenant) + 1);
      if (dnsLabel && dnsLabels(tenant).has(dnsLabel)) {
        throw late(409, "VPCDNSLabelTaken", `another VPC has the DNS label ${dnsLabel}`);
      }
      const vpc: Vpc = {
        ...newRecord(tenant, "creating", { ...input, tags }),
        block: knownCidr(input.cidrBlock),
        dnsLabel: dnsLabel ?? labelFromName(tenant, input.name),
        isDefault: false,
        subnets: new Set(),
        ports: new Set(),
        publicIps: new Set(),
        routesWrittenAt: 0,
      };
      if (settings.of(tenant).stampVpcs) vpc.stampedTags = { frostmoln_enclave_key: vpc.id.slice(0, 8) };
      if (input.gateway === "public_ip") addGateway(tenant, vpc, { origin: "vpc_create" });
      dnsLabels(tenant).add(vpc.dnsLabel);
      return vpc;
    },
  },
  list: { key: "vpcs" },
  update,
  delete: {
    check(vpc, call) {
      if (vpc.ports.size > 0) throw late(409, "resource_in_use", `the VPC still has ${vpc.ports.size} port(s) in it`);
      if (call.query.force !== "true" && (vpc.subnets.size > 0 || vpc.gateway)) {
        throw inUse("the VPC still has subnets or a gateway");
      }
    },
  },
  control: {
    seedDefaults: { name: "seeded", cidrBlock: "10.0.0.0/16" },
    patch: { body: v.object({ isDefault: v.optional(v.boolean()) }), apply: (vpc, input) => Object.assign(vpc, input) },
  },
});
