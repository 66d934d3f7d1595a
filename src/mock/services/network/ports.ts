import { AddressPool, knownCidr } from "../../platform/addresses";
import { newRecord } from "../../platform/record";
import { late } from "../../platform/refusal";
import { perTenant, type Tenant } from "../../platform/tenant";
import { detachPublicIp } from "./public-ips";
import { type Port, ports, type SecurityGroup, type Subnet, securityGroups, subnets, type Vpc, vpcs } from "./records";

/** For ports outside any subnet. */
const sharedNetwork = perTenant(() => new AddressPool(knownCidr("172.16.0.0/12")));
const poolOf = (tenant: Tenant, subnet: Subnet | undefined) => subnet?.pool ?? sharedNetwork(tenant);

interface Placement {
  subnet?: Subnet;
  /** The default is the subnet's. */
  vpc?: Vpc;
  groups?: SecurityGroup[];
  /** The default is the next free one. */
  address?: string;
  instanceId?: string;
}

/** Give it back with `ports.remove`. */
export function addPort(
  tenant: Tenant,
  { subnet, vpc = subnet?.vpc, groups = [], address: wanted, instanceId }: Placement,
): Port {
  const pool = poolOf(tenant, subnet);
  const address = wanted ? pool.claim(wanted) : pool.take();
  if (!address)
    throw late(
      409,
      "conflict",
      wanted ? `${wanted} is no free address of the subnet` : "the subnet has no free address",
    );
  const port = ports.add(tenant, {
    ...newRecord(tenant, "active"),
    instanceId,
    vpc,
    subnet,
    address,
    groups: new Set(),
  });
  vpc?.ports.add(port);
  subnet?.ports.add(port);
  setGroups(port, groups);
  return port;
}

export function setGroups(port: Port, groups: SecurityGroup[]): void {
  for (const group of port.groups) group.ports.delete(port);
  port.groups = new Set(groups);
  for (const group of groups) group.ports.add(port);
}

export const findGroups = (tenant: Tenant, ids: string[]) =>
  ids.map((id) => securityGroups.require(tenant, id, { late: true }));

ports.onRemove((tenant, port) => {
  if (port.publicIp) detachPublicIp(port.publicIp);
  setGroups(port, []);
  poolOf(tenant, port.subnet).release(port.address);
  port.subnet?.ports.delete(port);
  port.vpc?.ports.delete(port);
});

for (const networks of [vpcs, subnets]) {
  networks.onRemove((tenant, network) => {
    for (const port of network.ports) ports.remove(tenant, port);
  });
}
