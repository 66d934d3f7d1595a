import { detachPublicIp } from "../network/public-ips";
import { newUuid } from "../platform/random";
import type { Instance, Port, SecurityGroup, Subnet, Vpc } from "../platform/records";
import { late } from "../platform/refusal";
import type { Tenant } from "../platform/tenant";

const poolOf = (tenant: Tenant, subnet: Subnet | undefined) => subnet?.pool ?? tenant.sharedNetwork;

export function addPort(
  tenant: Tenant,
  instance: Instance,
  { vpc, subnet, groups }: { vpc?: Vpc; subnet?: Subnet; groups: SecurityGroup[] },
): Port {
  const address = poolOf(tenant, subnet).take();
  if (!address) throw late(409, "conflict", "the subnet has no free address");
  const port: Port = { id: newUuid(tenant.settings), instance, vpc, subnet, address, groups: new Set() };
  tenant.ports.set(port.id, port);
  instance.ports.push(port);
  vpc?.ports.add(port);
  subnet?.ports.add(port);
  setGroups(port, groups);
  return port;
}

export function removePort(tenant: Tenant, port: Port): void {
  if (port.publicIp) detachPublicIp(port.publicIp);
  setGroups(port, []);
  poolOf(tenant, port.subnet).release(port.address);
  port.subnet?.ports.delete(port);
  port.vpc?.ports.delete(port);
  port.instance.ports = port.instance.ports.filter((each) => each !== port);
  tenant.ports.delete(port.id);
}

export function setGroups(port: Port, groups: SecurityGroup[]): void {
  for (const group of port.groups) group.ports.delete(port);
  port.groups = new Set(groups);
  for (const group of groups) group.ports.add(port);
}

export function portOf(tenant: Tenant, instance: Instance, id: string): Port {
  const port = tenant.ports.require(id);
  if (port.instance !== instance) throw tenant.ports.missing(id);
  return port;
}

export const groupsOf = (instance: Instance) => [...new Set(instance.ports.flatMap((port) => [...port.groups]))];
export const findGroups = (tenant: Tenant, ids: string[]) =>
  ids.map((id) => tenant.securityGroups.require(id, { late: true }));
