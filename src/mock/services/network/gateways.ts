import * as v from "valibot";
import type { Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { AddressPool, knownCidr } from "../../platform/addresses";
import { initialTags, newRecord } from "../../platform/record";
import { invalid, optionalText, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags, type Tags } from "../../platform/tags";
import { perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { type Gateway, gateways, type PublicIp, publicIps, routes, type Vpc, vpcs } from "./records";
import { settings } from "./settings";

// 198.18.0.0/15 is set aside for tests, and routed nowhere.
const ownAddresses = perTenant(({ serial }) => new AddressPool(knownCidr(`198.19.${(serial - 1) * 128}.0/17`)));

const mode = v.literal("public_ip");
const gatewaySchema = v.object({ vpcId: requiredText, mode, publicIpId: optionalText, tags: optionalTags });
const patchSchema = v.object({
  mode: v.nullish(mode),
  publicIpId: optionalText,
  acknowledgeConnectivityLoss: v.nullish(v.boolean()),
  tags: optionalTags,
});

const gatewayWire: Wire<Gateway> = (gateway, spell, tenant) =>
  omitEmpty({
    id: spell("vpc", gateway.id),
    vpcId: spell("vpc", gateway.vpc.id),
    tenantId: spell("ten", tenant.id),
    mode: "public_ip",
    sourceAddress: gateway.status === "detached" ? undefined : (gateway.publicIp?.address ?? gateway.ownAddress),
    status: gateway.status,
    origin: gateway.origin,
    publicIpId: spell("pip", gateway.publicIp?.id),
    tags: shownTags(gateway),
  });

const notAcknowledged = () =>
  new Refusal(400, "GATEWAY_LOSS_NOT_ACKED", "this cuts the VPC off; send acknowledgeConnectivityLoss");

function checkFree(address: PublicIp, gateway?: Gateway): void {
  if (address.port || (address.gateway && address.gateway !== gateway)) {
    throw new Refusal(409, "GATEWAY_PUBLIC_IP_UNAVAILABLE", `${address.address} is on a port or serves another VPC`);
  }
}

function checkRouteTable(tenant: Tenant, vpc: Vpc): void {
  if (settings.of(tenant).routing === "unreadable") {
    throw new Refusal(409, "GATEWAY_ROUTE_TABLE_UNREADABLE", "a stored route cannot be parsed; contact support");
  }
  if (routes.all(tenant, vpc).some(({ destination }) => destination.length === 1)) {
    throw new Refusal(409, "GATEWAY_BLOCKED_BY_DEFAULT_ROUTE", "the VPC's routes cover the internet in halves");
  }
}

function dropAddress(tenant: Tenant, gateway: Gateway): void {
  if (gateway.ownAddress) ownAddresses(tenant).release(gateway.ownAddress);
  if (gateway.publicIp) gateway.publicIp.gateway = undefined;
  gateway.ownAddress = undefined;
  gateway.publicIp = undefined;
}

function pin(tenant: Tenant, gateway: Gateway, address: PublicIp): void {
  checkFree(address, gateway);
  dropAddress(tenant, gateway);
  address.gateway = gateway;
  Object.assign(gateway, { publicIp: address, origin: "explicit_public_ip", status: "active" });
}

export function addGateway(
  tenant: Tenant,
  vpc: Vpc,
  options: { origin: string; address?: PublicIp; tags?: Tags | null },
): Gateway {
  const { origin, address } = options;
  const tags = initialTags(tenant, strictTags, options.tags);
  checkRouteTable(tenant, vpc);
  const gateway: Gateway = {
    ...newRecord(tenant, "active", { tags }),
    vpc,
    origin,
    platformMade: origin !== "explicit",
  };
  if (address) pin(tenant, gateway, address);
  else {
    gateway.ownAddress = settings.of(tenant).gatewayPoolExhausted ? undefined : ownAddresses(tenant).take();
    if (!gateway.ownAddress) throw new Refusal(503, "GATEWAY_POOL_EXHAUSTED", "the region has no free address");
  }
  gateways.add(tenant, gateway);
  vpc.gateway = gateway;
  return gateway;
}

gateways.onRemove((tenant, gateway) => {
  dropAddress(tenant, gateway);
  gateway.vpc.gateway = undefined;
});
vpcs.onRemove((tenant, vpc) => vpc.gateway && gateways.remove(tenant, vpc.gateway));

export const gatewayKind = kind(gateways, {
  name: "gateways",
  path: "/gateways",
  wire: gatewayWire,
  tagRules: strictTags,
  // The path may name the gateway or its VPC.
  find: ({ tenant, params: [id = ""] }) => vpcs.find(tenant, id)?.gateway ?? gateways.find(tenant, id),
  create: {
    body: gatewaySchema,
    make(input, { tenant }) {
      const vpc = vpcs.require(tenant, input.vpcId);
      const address = input.publicIpId ? publicIps.require(tenant, input.publicIpId) : undefined;
      if (!vpc.gateway) return addGateway(tenant, vpc, { origin: "explicit", address, tags: input.tags });
      if (vpc.gateway.publicIp !== address)
        throw new Refusal(409, "GATEWAY_EXISTS", "the VPC already has another gateway");
      return vpc.gateway;
    },
  },
  list: {
    key: "gateways",
    rows({ tenant, query: { vpcId } }) {
      if (vpcId === "") throw invalid("vpcId", "must not be empty");
      if (vpcId === undefined) return gateways.all(tenant);
      const gateway = vpcs.find(tenant, vpcId)?.gateway;
      return gateway ? [gateway] : [];
    },
  },
  update: {
    method: "PATCH",
    body: patchSchema,
    check(_gateway, input) {
      if (!input.mode && (input.publicIpId || !input.tags)) throw invalid("mode", "is required");
    },
    apply(gateway, input, { tenant }) {
      if (!input.mode) return;
      if (!input.acknowledgeConnectivityLoss) throw notAcknowledged();
      checkRouteTable(tenant, gateway.vpc);
      if (input.publicIpId) pin(tenant, gateway, publicIps.require(tenant, input.publicIpId));
      else if (!gateway.publicIp) gateway.origin = "explicit";
    },
  },
  delete: {
    check(gateway, call) {
      if (call.query.acknowledgeConnectivityLoss !== "true") throw notAcknowledged();
      if (gateway.vpc.publicIps.size > 0) {
        throw new Refusal(409, "GATEWAY_IN_USE", "a public IP is attached to a port in the VPC");
      }
    },
  },
  control: {
    seedDefaults: { mode: "public_ip" },
    sharedFields: ["status", "tags"],
    patch: {
      body: v.object({
        publicIpId: optionalText,
        origin: v.optional(
          v.picklist(["explicit", "explicit_public_ip", "implicit_public_ip", "vpc_create", "legacy"]),
        ),
      }),
      apply(gateway, { publicIpId, origin }, tenant) {
        if (publicIpId) pin(tenant, gateway, publicIps.require(tenant, publicIpId));
        gateway.origin = origin ?? gateway.origin;
        if (origin !== "legacy") return;
        // A legacy gateway has no record of its own, and goes by its VPC's ID.
        gateways.forget(tenant, gateway);
        gateways.add(tenant, Object.assign(gateway, { id: gateway.vpc.id, position: ++tenant.created }));
      },
    },
  },
});
