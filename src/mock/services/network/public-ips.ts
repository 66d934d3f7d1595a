import * as v from "valibot";
import type { Wire } from "../../http/call";
import { accept } from "../../http/write";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { AddressPool, knownCidr } from "../../platform/addresses";
import { type Spell, toUuid } from "../../platform/ids";
import { newRecord } from "../../platform/record";
import { conflict, inUse, invalid, parse, Refusal, raise, requiredText } from "../../platform/refusal";
import { networkTags, optionalTags, type Tags } from "../../platform/tags";
import { checkQuota, perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { change } from "../../platform/work";
import { addGateway } from "./gateways";
import { type Port, type PublicIp, ports, publicIps } from "./records";
import { settings } from "./settings";
import { update } from "./update";

// 198.18.0.0/15 is set aside for tests, and routed nowhere.
const addresses = perTenant(({ serial }) => new AddressPool(knownCidr(`198.18.${(serial - 1) * 128}.0/17`)));

function attachmentWire({ port, gateway }: PublicIp, spell: Spell) {
  if (port) return { kind: "port", resourceId: spell("nic", port.id) };
  if (gateway) return { kind: "gateway", resourceId: spell("vpc", gateway.id), vpcId: spell("vpc", gateway.vpc.id) };
  return { kind: "none" };
}

const publicIpWire: Wire<PublicIp> = (ip, spell, tenant) =>
  omitEmpty({
    id: spell("pip", ip.id),
    publicIpAddress: ip.address,
    status: ip.status === "available" && (ip.port || ip.gateway) ? "in_use" : ip.status,
    portId: spell("nic", ip.port?.id),
    fixedIpAddress: ip.port?.address,
    attachment: settings.of(tenant).sendAttachment ? attachmentWire(ip, spell) : undefined,
    tags: shownTags(ip),
    createdAt: ip.createdAt,
  });

/** Give it back with `publicIps.remove`. */
export function addPublicIp(
  tenant: Tenant,
  { status = "available", tags }: { status?: string; tags?: Tags } = {},
): PublicIp {
  checkQuota(tenant, "publicIps", publicIps.count(tenant) + 1);
  const address = addresses(tenant).take() ?? raise(conflict("the region has no free address"));
  return publicIps.add(tenant, { ...newRecord(tenant, status, { tags }), address });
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

publicIps.onRemove((tenant, ip) => {
  detachPublicIp(ip);
  addresses(tenant).release(ip.address);
});

/** What a seed or a patch attaches the address to. Null detaches it. */
const binding = v.object({ instanceId: v.nullish(requiredText), portId: v.nullish(requiredText) });

function bind(ip: PublicIp, { instanceId, portId }: v.InferOutput<typeof binding>, tenant: Tenant): void {
  if (portId) attachPublicIp(tenant, ip, ports.require(tenant, portId));
  else if (instanceId) {
    const uuid = toUuid("ins", instanceId);
    const port = ports.all(tenant).find((each) => each.instanceId === uuid);
    attachPublicIp(
      tenant,
      ip,
      port ?? raise(invalid("instanceId", `instance ${instanceId} not found, or it has no port`)),
    );
  } else if (instanceId === null || portId === null) detachPublicIp(ip);
}

export const publicIpKind = kind(publicIps, {
  name: "publicIps",
  path: "/public-ips",
  wire: publicIpWire,
  mode: "operation",
  tagRules: networkTags,
  create: {
    body: v.object({ tags: optionalTags }),
    readyStatus: "available",
    make: (_input, { tenant, tags }) => addPublicIp(tenant, { status: "creating", tags }),
  },
  list: { key: "publicIps", filters: { publicIpAddress: (ip, address) => ip.address === address } },
  update,
  delete: { check: checkNotOnGateway },
  routes: {
    "POST /public-ips/:id/associate": (call) => {
      const { tenant } = call;
      const ip = target(publicIps, call);
      const { portId } = parse(v.object({ portId: requiredText }), call.body);
      const work = change(publicIps.type, "associate", ip, {
        check() {
          checkNotOnGateway(ip);
          if (ip.port) throw inUse(`${ip.address} is already associated`);
          if (ports.require(tenant, portId).publicIp) throw inUse("the port already has a public IP");
        },
        apply: () => attachPublicIp(tenant, ip, ports.require(tenant, portId)),
      });
      return accept(call, work, publicIpWire);
    },
    "POST /public-ips/:id/disassociate": (call) => {
      const ip = target(publicIps, call);
      return accept(
        call,
        change(publicIps.type, "disassociate", ip, { apply: () => detachPublicIp(ip) }),
        publicIpWire,
      );
    },
  },
  control: {
    hidden: (ip, spell) => ({ instanceId: spell("ins", ip.port?.instanceId) }),
    sharedFields: ["status", "createdAt", "tags"],
    seed: { body: binding, apply: bind },
    patch: { body: binding, apply: bind },
  },
});
