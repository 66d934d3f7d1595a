import * as v from "valibot";
import type { Wire } from "../http/call";
import { DEFAULT_ZONE, FLAVORS, type Flavor, isZone } from "../platform/catalog";
import type { Instance, Vpc } from "../platform/records";
import { invalid, late, optionalText, raise, requiredText } from "../platform/refusal";
import { instanceTags, optionalTags } from "../platform/tags";
import { checkQuota, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../platform/wire";
import { creation, type ResourceType, type Work } from "../platform/work";
import { detachVolume } from "../storage/volume-attachments";
import { addPort, findGroups, groupsOf, removePort } from "./ports";

export const INSTANCE: ResourceType = { name: "instance", prefix: "ins", errorStatus: "ERROR" };

export const instanceName = v.pipe(requiredText, v.regex(/^.{1,255}$/su, "must be at most 255 characters"));

export const instanceSchema = v.object({
  name: instanceName,
  flavorId: requiredText,
  imageId: requiredText,
  availabilityZone: optionalText,
  vpcId: optionalText,
  subnetId: optionalText,
  securityGroupIds: v.nullish(v.array(v.string()), []),
  sshKeyIds: v.nullish(v.array(v.string()), []),
  userData: optionalText,
  consolePassword: optionalText,
  instanceAccess: v.nullish(v.boolean(), false),
  tags: optionalTags,
});
type InstanceInput = v.InferOutput<typeof instanceSchema>;

export const instanceWire: Wire<Instance> = (instance, spell, tenant) => {
  const { flavor, image } = instance;
  const networks = instance.ports
    .map((port) => ({ port, name: port.vpc?.name ?? "shared" }))
    .sort((a, b) => Number(a.name > b.name) - Number(a.name < b.name));
  return omitEmpty({
    id: spell("ins", instance.id),
    name: instance.name,
    status: shownStatus(instance),
    flavorId: flavor.id,
    flavor: { id: flavor.id, name: flavor.name },
    imageId: spell("img", image.id),
    image: { id: spell("img", image.id), name: image.name },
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

const unusable = (message: string) => late(400, "VALIDATION_ERROR", message);

export function usableFlavor(id: string): Flavor {
  const flavor = FLAVORS.find((each) => each.id === id) ?? raise(unusable(`flavor ${id} not found`));
  return flavor.status === "retired" ? raise(unusable(`flavor ${id} is retired`)) : flavor;
}

export function setFlavor(tenant: Tenant, instance: Instance, flavor: Flavor): void {
  tenant.usedVcpus += flavor.vcpus - instance.flavor.vcpus;
  instance.flavor = flavor;
}

function countHostname({ hostnames }: Tenant, key: string, step: number): void {
  const count = (hostnames.get(key) ?? 0) + step;
  if (count > 0) hostnames.set(key, count);
  else hostnames.delete(key);
}

function hostnameKeyOf(vpc: Vpc | undefined, name: string): string {
  return `${vpc?.id}/${name
    .toLowerCase()
    .replace(/[^a-z\d]/gu, "-")
    .slice(0, 63)}`;
}

export function rename(tenant: Tenant, instance: Instance, name: string): void {
  countHostname(tenant, instance.hostnameKey, -1);
  instance.name = name;
  instance.hostnameKey = hostnameKeyOf(instance.ports[0]?.vpc, name);
  countHostname(tenant, instance.hostnameKey, 1);
}

function placement(tenant: Tenant, input: InstanceInput, needsGroups: boolean) {
  const namedVpc = input.vpcId ? tenant.vpcs.require(input.vpcId, { late: true }) : undefined;
  const [subnet] = input.subnetId
    ? [tenant.subnets.require(input.subnetId, { late: true })]
    : (namedVpc?.subnets ?? []);
  if (namedVpc && subnet && subnet.vpc !== namedVpc) throw unusable("the subnet is not in that VPC");
  const groups = findGroups(tenant, input.securityGroupIds);
  if (groups.length === 0 && input.subnetId && needsGroups) {
    throw unusable("security_group_ids is required when subnet_id is set");
  }
  const defaultGroup = tenant.securityGroups.get(tenant.defaultGroupId);
  if (groups.length === 0 && !input.subnetId && defaultGroup) groups.push(defaultGroup);
  return { vpc: subnet?.vpc ?? namedVpc, subnet, groups };
}

export function createInstance(tenant: Tenant, input: InstanceInput, { needsGroups = true } = {}): Work<Instance> {
  const tags = initialTags(tenant, instanceTags, input.tags);
  const { userDataLimit } = tenant.settings;
  if (Math.ceil(Buffer.byteLength(input.userData ?? "") / 3) * 4 > (userDataLimit ?? Infinity)) {
    throw invalid("userData", `must be at most ${userDataLimit} bytes after base64`);
  }

  function insert(): Instance {
    const flavor = usableFlavor(input.flavorId);
    const image = tenant.images.require(input.imageId, { late: true });
    if (image.status !== "active") throw unusable(`image ${image.name} is ${image.status}`);
    const place = placement(tenant, input, needsGroups);
    const zone = input.availabilityZone ?? place.subnet?.zone ?? DEFAULT_ZONE;
    if (!isZone(zone)) throw unusable(`availability zone ${zone} not found`);
    for (const name of input.sshKeyIds) tenant.sshKeys.require(name, { late: true });
    checkQuota(tenant, "instances", tenant.instances.size + 1);
    checkQuota(tenant, "vcpus", tenant.usedVcpus + flavor.vcpus);
    const hostnameKey = hostnameKeyOf(place.vpc, input.name);
    if (tenant.settings.uniqueNames && tenant.hostnames.has(hostnameKey)) {
      throw late(409, "AlreadyExists", `an instance with the hostname of ${input.name} already exists in this VPC`);
    }

    const { userData, consolePassword, instanceAccess } = input;
    const instance: Instance = {
      ...newRecord(tenant, "BUILD", { name: input.name, tags }),
      flavor,
      image,
      zone,
      hostnameKey,
      ports: [],
      volumes: new Set(),
      sshKeyNames: input.sshKeyIds,
      userData,
      consolePassword,
      instanceAccess,
    };
    instance.stampedTags = { frostmoln_id: instance.id, frostmoln_type: "instance" };
    addPort(tenant, instance, place);
    tenant.instances.set(instance.id, instance);
    tenant.usedVcpus += flavor.vcpus;
    countHostname(tenant, hostnameKey, 1);
    return instance;
  }

  return creation(INSTANCE, { insert, remove: (instance) => removeInstance(tenant, instance), readyStatus: "ACTIVE" });
}

export function removeInstance(tenant: Tenant, instance: Instance): void {
  for (const port of instance.ports) removePort(tenant, port);
  for (const volume of instance.volumes) detachVolume(volume);
  tenant.usedVcpus -= instance.flavor.vcpus;
  countHostname(tenant, instance.hostnameKey, -1);
  tenant.instances.discard(instance);
}
