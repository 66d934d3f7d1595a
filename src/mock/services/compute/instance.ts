import type { Wire } from "../../http/call";
import { store } from "../../kind/store";
import type { Spell } from "../../platform/ids";
import type { Stored } from "../../platform/record";
import { perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import { dnsDomain, type Port, ports, type Vpc } from "../network/shared";
import type { Flavor } from "./flavors";
import { type Image, imageName } from "./images";

export interface Instance extends Stored {
  flavor: Flavor;
  image: Image;
  zone: string;
  /** The VPC and DNS label under which `usage` counts it. */
  hostnameKey: string;
  ports: Port[];
  sshKeyNames: string[];
  userData?: string;
  consolePassword?: string;
  instanceAccess: boolean;
}

export const instances = store<Instance>({
  noun: "instance",
  prefix: "ins",
  missingCode: "NOT_FOUND",
  errorStatus: "ERROR",
});

export const usage = perTenant(() => ({ vcpus: 0, hostnames: new Map<string, number>() }));

const hostnameOf = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z\d]/gu, "-")
    .slice(0, 63);
export const hostnameKeyOf = (vpc: Vpc | undefined, name: string) => `${vpc?.id}/${hostnameOf(name)}`;

export function countHostname(tenant: Tenant, key: string, step: number): void {
  const { hostnames } = usage(tenant);
  const total = (hostnames.get(key) ?? 0) + step;
  if (total > 0) hostnames.set(key, total);
  else hostnames.delete(key);
}

export function rename(tenant: Tenant, instance: Instance, name: string): void {
  countHostname(tenant, instance.hostnameKey, -1);
  instance.name = name;
  instance.hostnameKey = hostnameKeyOf(instance.ports[0]?.vpc, name);
  countHostname(tenant, instance.hostnameKey, 1);
}

export function setFlavor(tenant: Tenant, instance: Instance, flavor: Flavor): void {
  usage(tenant).vcpus += flavor.vcpus - instance.flavor.vcpus;
  instance.flavor = flavor;
}

export function portOf(tenant: Tenant, instance: Instance, id: string): Port {
  const port = ports.require(tenant, id);
  if (port.instanceId !== instance.id) throw ports.missing(id);
  return port;
}

instances.onRemove((tenant, instance) => {
  for (const port of instance.ports) ports.remove(tenant, port);
  usage(tenant).vcpus -= instance.flavor.vcpus;
  countHostname(tenant, instance.hostnameKey, -1);
});
ports.onRemove((tenant, port) => {
  const instance = instances.findRow(tenant, port.instanceId ?? "");
  if (instance) instance.ports = instance.ports.filter((each) => each !== port);
});

const groupsOf = (instance: Instance) => [...new Set(instance.ports.flatMap((port) => [...port.groups]))];

export const instanceWire: Wire<Instance> = (instance, spell, tenant) => {
  const { flavor, image } = instance;
  const hostname = hostnameOf(instance.name);
  const vpc = instance.ports[0]?.vpc;
  const networks = instance.ports
    .map((port) => ({ port, name: port.vpc?.name ?? "shared" }))
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return omitEmpty({
    id: spell("ins", instance.id),
    name: instance.name,
    hostname,
    fqdn: vpc && `${hostname}.${dnsDomain(tenant, vpc).slice(0, -1)}`,
    status: shownStatus(instance),
    flavorId: flavor.id,
    flavor: { id: flavor.id, name: flavor.name },
    imageId: spell("img", image.id),
    image: { id: spell("img", image.id), name: imageName(tenant, image) },
    availabilityZone: instance.zone,
    networks: networks.map(({ port }) => ({
      networkId: spell("vpc", port.vpc?.id) ?? "",
      subnetId: spell("sub", port.subnet?.id),
      portId: spell("nic", port.id),
    })),
    securityGroups: groupsOf(instance).map(
      (group) => `sg-${tenant.id.slice(0, 8)}-${group.vpcId?.slice(0, 8) ?? "none"}-${group.name}`,
    ),
    keyName: instance.sshKeyNames[0],
    privateIps: networks.map(({ port }) => port.address),
    publicIps: networks.flatMap(({ port }) => port.publicIp?.address ?? []),
    metadata: shownTags(instance),
    createdAt: instance.createdAt,
  });
};

export function groupsWire(instance: Instance, spell: Spell) {
  const union = groupsOf(instance);
  return {
    securityGroupIds: union.map((group) => spell("sg", group.id)),
    uniform: instance.ports.every((port) => port.groups.size === union.length),
    ports: instance.ports.map((port) => ({
      portId: spell("nic", port.id),
      securityGroupIds: [...port.groups].map((group) => spell("sg", group.id)),
    })),
  };
}
