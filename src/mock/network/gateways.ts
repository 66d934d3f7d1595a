import * as v from "valibot";
import { type Call, list, noContent, type Routes, show, type Wire } from "../http/call";
import type { Gateway, PublicIp, Vpc } from "../platform/records";
import { invalid, optionalText, parse, Refusal, requiredText } from "../platform/refusal";
import { gatewayAndKeyTags, optionalTags, type Tags } from "../platform/tags";
import { amend, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";

const mode = v.literal("public_ip");
export const gatewaySchema = v.object({ vpcId: requiredText, mode, publicIpId: optionalText, tags: optionalTags });
const patchSchema = v.object({
  mode: v.nullish(mode),
  publicIpId: optionalText,
  acknowledgeConnectivityLoss: v.nullish(v.boolean()),
  tags: optionalTags,
});

export const gatewayWire: Wire<Gateway> = (gateway, spell, tenant) =>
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
  if (tenant.settings.routing === "unreadable") {
    throw new Refusal(409, "GATEWAY_ROUTE_TABLE_UNREADABLE", "a stored route cannot be parsed; contact support");
  }
  if ([...vpc.routes.values()].some(({ destination }) => destination.length === 1)) {
    throw new Refusal(409, "GATEWAY_BLOCKED_BY_DEFAULT_ROUTE", "the VPC's routes cover the internet in halves");
  }
}

function dropAddress(tenant: Tenant, gateway: Gateway): void {
  if (gateway.ownAddress) tenant.gatewayAddresses.release(gateway.ownAddress);
  if (gateway.publicIp) gateway.publicIp.gateway = undefined;
  gateway.ownAddress = undefined;
  gateway.publicIp = undefined;
}

export function pin(tenant: Tenant, gateway: Gateway, address: PublicIp): void {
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
  const tags = initialTags(tenant, gatewayAndKeyTags, options.tags);
  checkRouteTable(tenant, vpc);
  const gateway: Gateway = {
    ...newRecord(tenant, "active", { tags }),
    vpc,
    origin,
    platformMade: origin !== "explicit",
  };
  if (address) pin(tenant, gateway, address);
  else {
    gateway.ownAddress = tenant.settings.gatewayPoolExhausted ? undefined : tenant.gatewayAddresses.take();
    if (!gateway.ownAddress) throw new Refusal(503, "GATEWAY_POOL_EXHAUSTED", "the region has no free address");
  }
  tenant.gateways.set(gateway.id, gateway);
  vpc.gateway = gateway;
  return gateway;
}

export function createGateway(tenant: Tenant, input: v.InferOutput<typeof gatewaySchema>): Gateway {
  const vpc = tenant.vpcs.require(input.vpcId);
  const address = input.publicIpId ? tenant.publicIps.require(input.publicIpId) : undefined;
  gatewayAndKeyTags(input.tags ?? {});
  if (!vpc.gateway) return addGateway(tenant, vpc, { origin: "explicit", address, tags: input.tags });
  if (vpc.gateway.publicIp !== address) throw new Refusal(409, "GATEWAY_EXISTS", "the VPC already has another gateway");
  return vpc.gateway;
}

export function removeGateway(tenant: Tenant, gateway: Gateway): void {
  dropAddress(tenant, gateway);
  gateway.vpc.gateway = undefined;
  tenant.gateways.discard(gateway);
}

const target = ({ tenant, id }: Call) => tenant.vpcs.find(id)?.gateway ?? tenant.gateways.require(id);

export const gatewayRoutes: Routes = {
  "POST /gateways": (call) => show(call, createGateway(call.tenant, parse(gatewaySchema, call.body)), gatewayWire, 201),
  "GET /gateways": (call) => {
    const { vpcId } = call.query;
    if (vpcId === "") throw invalid("vpcId", "must not be empty");
    if (vpcId === undefined) return list(call, "gateways", call.tenant.gateways.values(), gatewayWire);
    const gateway = call.tenant.vpcs.find(vpcId)?.gateway;
    return list(call, "gateways", gateway ? [gateway] : [], gatewayWire);
  },
  "GET /gateways/:id": (call) => show(call, target(call), gatewayWire),
  "PATCH /gateways/:id": (call) => {
    const { tenant } = call;
    const gateway = target(call);
    const input = parse(patchSchema, call.body);
    if (!input.mode && (input.publicIpId || !input.tags)) throw invalid("mode", "is required");
    gatewayAndKeyTags(input.tags ?? {});
    if (input.mode) {
      if (!input.acknowledgeConnectivityLoss) throw notAcknowledged();
      checkRouteTable(tenant, gateway.vpc);
      if (input.publicIpId) pin(tenant, gateway, tenant.publicIps.require(input.publicIpId));
      else if (!gateway.publicIp) gateway.origin = "explicit";
    }
    amend(tenant, gateway, gatewayAndKeyTags, input);
    return show(call, gateway, gatewayWire);
  },
  "DELETE /gateways/:id": (call) => {
    const gateway = target(call);
    if (call.query.acknowledgeConnectivityLoss !== "true") throw notAcknowledged();
    if (gateway.vpc.publicIps.size > 0) {
      throw new Refusal(409, "GATEWAY_IN_USE", "a public IP is attached to a port in the VPC");
    }
    removeGateway(call.tenant, gateway);
    return noContent();
  },
};
