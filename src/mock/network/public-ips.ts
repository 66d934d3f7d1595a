import * as v from "valibot";
import { accept, type Call, list, type Routes, show, type Wire } from "../http/call";
import type { Spell } from "../platform/ids";
import type { Port, PublicIp } from "../platform/records";
import { conflict, inUse, parse, Refusal, raise, requiredText } from "../platform/refusal";
import { networkTags, optionalTags } from "../platform/tags";
import { checkQuota, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownTags } from "../platform/wire";
import { change, creation, type ResourceType, type Work } from "../platform/work";
import { addGateway } from "./gateways";
import { update } from "./update";

const PUBLIC_IP: ResourceType = { name: "public_ip", prefix: "pip", errorStatus: "error" };

export const publicIpSchema = v.object({ tags: optionalTags });

function attachmentWire({ port, gateway }: PublicIp, spell: Spell) {
  if (port) return { kind: "port", resourceId: spell("nic", port.id) };
  if (gateway) return { kind: "gateway", resourceId: spell("vpc", gateway.id), vpcId: spell("vpc", gateway.vpc.id) };
  return { kind: "none" };
}

export const publicIpWire: Wire<PublicIp> = (ip, spell, tenant) =>
  omitEmpty({
    id: spell("pip", ip.id),
    publicIpAddress: ip.address,
    status: ip.status === "available" && (ip.port || ip.gateway) ? "in_use" : ip.status,
    portId: spell("nic", ip.port?.id),
    fixedIpAddress: ip.port?.address,
    attachment: tenant.settings.sendAttachment ? attachmentWire(ip, spell) : undefined,
    tags: shownTags(ip),
    createdAt: ip.createdAt,
  });

export function createPublicIp(tenant: Tenant, input: v.InferOutput<typeof publicIpSchema>): Work<PublicIp> {
  const tags = initialTags(tenant, networkTags, input.tags);
  return creation(PUBLIC_IP, {
    insert() {
      checkQuota(tenant, "publicIps", tenant.publicIps.size + 1);
      const address = tenant.publicAddresses.take() ?? raise(conflict("the region has no free address"));
      const ip: PublicIp = { ...newRecord(tenant, "creating", { tags }), address };
      tenant.publicIps.set(ip.id, ip);
      return ip;
    },
    remove: (ip) => removePublicIp(tenant, ip),
    readyStatus: "available",
  });
}

function checkNotOnGateway(ip: PublicIp): void {
  if (ip.gateway) throw new Refusal(409, "PUBLIC_IP_IN_USE_BY_GATEWAY", `${ip.address} is the address of a gateway`);
}

export function attachPublicIp(tenant: Tenant, ip: PublicIp, port: Port): void {
  if (port.publicIp && port.publicIp !== ip) throw inUse("the port already has a public IP");
  if (port.vpc && !port.vpc.gateway) addGateway(tenant, port.vpc, { origin: "implicit_public_ip" });
  detachPublicIp(ip);
  ip.port = port;
  port.publicIp = ip;
  port.vpc?.publicIps.add(ip);
}

/** Removes whatever binding there is, a gateway's too. */
export function detachPublicIp(ip: PublicIp): void {
  if (ip.port) ip.port.publicIp = undefined;
  ip.port?.vpc?.publicIps.delete(ip);
  if (ip.gateway) Object.assign(ip.gateway, { publicIp: undefined, status: "detached" });
  ip.port = undefined;
  ip.gateway = undefined;
}

export function removePublicIp(tenant: Tenant, ip: PublicIp): void {
  detachPublicIp(ip);
  tenant.publicAddresses.release(ip.address);
  tenant.publicIps.discard(ip);
}

const target = ({ tenant, id }: Call) => tenant.publicIps.require(id);

export const publicIpRoutes: Routes = {
  "POST /public-ips": (call) =>
    accept(call, createPublicIp(call.tenant, parse(publicIpSchema, call.body)), publicIpWire),
  "GET /public-ips": (call) => {
    const { publicIpAddress } = call.query;
    const ips = [...call.tenant.publicIps.values()].filter((ip) => !publicIpAddress || ip.address === publicIpAddress);
    return list(call, "publicIps", ips, publicIpWire);
  },
  "GET /public-ips/:id": (call) => show(call, target(call), publicIpWire),
  "PUT /public-ips/:id": (call) => update(call, target(call), publicIpWire),
  "DELETE /public-ips/:id": (call) => {
    const ip = target(call);
    const steps = { check: () => checkNotOnGateway(ip), apply: () => removePublicIp(call.tenant, ip) };
    return accept(call, change(PUBLIC_IP, "delete", ip, steps));
  },
  "POST /public-ips/:id/associate": (call) => {
    const { tenant } = call;
    const ip = target(call);
    const { portId } = parse(v.object({ portId: requiredText }), call.body);
    const work = change(PUBLIC_IP, "associate", ip, {
      check() {
        checkNotOnGateway(ip);
        if (ip.port) throw inUse(`${ip.address} is already associated`);
        if (tenant.ports.require(portId).publicIp) throw inUse("the port already has a public IP");
      },
      apply: () => attachPublicIp(tenant, ip, tenant.ports.require(portId)),
    });
    return accept(call, work, publicIpWire);
  },
  "POST /public-ips/:id/disassociate": (call) => {
    const ip = target(call);
    return accept(call, change(PUBLIC_IP, "disassociate", ip, { apply: () => detachPublicIp(ip) }), publicIpWire);
  },
};
