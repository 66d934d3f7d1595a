import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byName, byTag, kind } from "../../kind/kind";
import { toUuid } from "../../platform/ids";
import { newRecord } from "../../platform/record";
import { invalid, late, optionalText, requiredText } from "../../platform/refusal";
import { networkTags, optionalTags } from "../../platform/tags";
import { checkQuota, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { addPort, attachPublicIp, ports, publicIps, subnets, vpcs } from "../network/shared";
import { refuseWhileBusy } from "./children";
import { listenerWire } from "./listeners";
import { poolWire } from "./pools";
import { type Balancer, balancers, listeners, pools, provisioningStatus } from "./records";
import { settings } from "./settings";

const STATUSES: Record<string, string> = {
  PENDING_CREATE: "creating",
  PENDING_UPDATE: "updating",
  PENDING_DELETE: "deleting",
  ERROR: "error",
  ACTIVE: "active",
};

const balancerWire: Wire<Balancer> = (balancer, spell, tenant) => {
  const provisioning = provisioningStatus(tenant, balancer);
  const { publicIp } = balancer.port;
  return omitEmpty({
    id: balancers.spell(spell, balancer),
    tenantId: spell("ten", tenant.id),
    name: balancer.name,
    description: balancer.description,
    vpcId: vpcs.spell(spell, balancer.subnet.vpc),
    subnetId: subnets.spell(spell, balancer.subnet),
    ...(!settings.of(tenant).lbBareReplies && { type: balancer.type }),
    scheme: publicIp ? "public" : "internal",
    publicIpId: publicIps.spell(spell, publicIp),
    publicIpAddress: publicIp?.address,
    vipAddress: balancer.port.address,
    vipPortId: ports.spell(spell, balancer.port),
    status: STATUSES[provisioning],
    provisioningStatus: provisioning,
    operatingStatus: { PENDING_CREATE: "OFFLINE", ERROR: "ERROR" }[provisioning] ?? "ONLINE",
    listeners: listeners.all(tenant, balancer).map((listener) => listenerWire(listener, spell, tenant)),
    pools: pools.all(tenant, balancer).map((pool) => poolWire(pool, spell, tenant)),
    tags: shownTags(balancer),
    createdAt: balancer.createdAt,
    updatedAt: balancer.updatedAt,
  });
};

const createBody = v.object({
  name: requiredText,
  description: optionalText,
  vpcId: requiredText,
  subnetId: requiredText,
  vipAddress: optionalText,
  scheme: v.nullish(v.picklist(["internal", "public"]), "internal"),
  publicIpId: optionalText,
  type: v.nullish(v.picklist(["l7", "l4"])),
  provider: v.nullish(v.picklist(["amphora", "ovn"])),
  flavorId: v.nullish(v.literal("", "load balancers have no flavors")),
  tags: optionalTags,
});

function typeOf({ type, provider }: v.InferOutput<typeof createBody>, tenant: Tenant): Balancer["type"] {
  if (!provider || !settings.of(tenant).lbTakesProvider) return type ?? "l7";
  const meant = provider === "ovn" ? "l4" : "l7";
  if (type && type !== meant) throw invalid("type", `disagrees with provider ${provider}`);
  return meant;
}

balancers.onRemove((tenant, balancer) => ports.remove(tenant, balancer.port));

export const balancerKind = kind(balancers, {
  name: "loadBalancers",
  path: "/load-balancers",
  wire: balancerWire,
  mode: "operation",
  tagRules: networkTags,
  guard: refuseWhileBusy,
  create: {
    body: createBody,
    readyStatus: "active",
    check(input, { tenant }) {
      typeOf(input, tenant);
      if (input.scheme === "public" && !input.publicIpId)
        throw invalid("publicIpId", "is required with the scheme public");
      if (input.scheme === "internal" && input.publicIpId) throw invalid("publicIpId", "needs the scheme public");
    },
    make(input, { tenant, tags }) {
      const vpc = vpcs.require(tenant, input.vpcId, { late: true });
      const subnet = subnets.require(tenant, input.subnetId, { late: true });
      if (subnet.vpc !== vpc) throw invalid("subnetId", "is in another VPC");
      const ip = input.publicIpId ? publicIps.require(tenant, input.publicIpId, { late: true }) : undefined;
      if (ip?.port || ip?.gateway) throw late(409, "resource_in_use", `${ip.address} is already associated`);
      checkQuota(tenant, "loadBalancers", balancers.count(tenant) + 1);
      const port = addPort(tenant, { subnet, address: input.vipAddress });
      try {
        if (ip) attachPublicIp(tenant, ip, port);
      } catch (error) {
        ports.remove(tenant, port);
        throw error;
      }
      const type = typeOf(input, tenant);
      return { ...newRecord(tenant, "creating", { ...input, tags }), subnet, type, port };
    },
  },
  list: {
    key: "loadBalancers",
    totalKey: "total",
    extra: ({ query }) => ({ limit: Number(query.limit ?? 50), marker: query.marker }),
    filters: { name: byName, tag: byTag, vpcId: ({ subnet }, id) => subnet.vpc.id === toUuid("vpc", id) },
  },
  update: {
    method: "PUT",
    mode: "sync",
    body: v.object({ name: v.nullish(requiredText), description: v.nullish(v.string()), tags: optionalTags }),
  },
  delete: { busy: ["deleting"] },
  control: {
    seedDefaults: { name: "seeded" },
    seed: {
      body: v.object({ internal: v.optional(v.boolean()) }),
      apply: (balancer, { internal }) => Object.assign(balancer, { internal, platformMade: internal }),
    },
    patch: {
      body: v.object({ type: v.optional(v.picklist(["l7", "l4"])) }),
      apply: (balancer, changes) => Object.assign(balancer, changes),
    },
  },
});
