import * as v from "valibot";
import { kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { invalid, late, optionalText, requiredText } from "../../platform/refusal";
import { DEFAULT_ZONE, isZone } from "../../platform/regions";
import { optionalTags, type Tags, tagRules } from "../../platform/tags";
import { checkQuota, type Tenant } from "../../platform/tenant";
import { addPort, defaultGroup, findGroups, setGroups, subnets, type Vpc, vpcs } from "../network/shared";
import { unusable, usableFlavor } from "./flavors";
import { DEFAULT_IMAGE_ID, defaultUser, images } from "./images";
import {
  countHostname,
  groupsWire,
  hostnameKeyOf,
  type Instance,
  instances,
  instanceWire,
  portOf,
  rename,
  setFlavor,
  usage,
} from "./instance";
import { instanceRoutes } from "./instance-routes";
import { settings } from "./settings";
import { sshKeys } from "./ssh-keys";

const instanceTags = tagRules(
  128,
  (key, value) =>
    (/^(frostmoln[_-]|__|os_|instance_|nova_)/.test(key) && "has a reserved prefix") ||
    (!/^[^/]{1,255}$/u.test(key) && "must be 1 to 255 characters, without /") ||
    (Buffer.byteLength(value) > 255 && "has a value over 255 bytes"),
);

const instanceName = v.pipe(
  requiredText,
  v.regex(/^.{1,255}$/su, "must be at most 255 characters"),
  v.regex(/[A-Za-z\d]/, "needs an ASCII letter or digit"),
);

const instanceSchema = v.object({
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

function placement(tenant: Tenant, input: InstanceInput, needsGroups: boolean) {
  const namedVpc = input.vpcId ? vpcs.require(tenant, input.vpcId, { late: true }) : undefined;
  const [subnet] = input.subnetId
    ? [subnets.require(tenant, input.subnetId, { late: true })]
    : (namedVpc?.subnets ?? []);
  if (namedVpc && subnet && subnet.vpc !== namedVpc) throw unusable("the subnet is not in that VPC");
  const groups = findGroups(tenant, input.securityGroupIds);
  if (groups.length === 0 && input.subnetId && needsGroups) {
    throw unusable("security_group_ids is required when subnet_id is set");
  }
  if (groups.length === 0 && !input.subnetId && !defaultGroup(tenant).gone) groups.push(defaultGroup(tenant));
  return { vpc: subnet?.vpc ?? namedVpc, subnet, groups };
}

function checkLabelFree(tenant: Tenant, vpc: Vpc | undefined, name: string): void {
  if (vpc && settings.of(tenant).uniqueNames && usage(tenant).hostnames.has(hostnameKeyOf(vpc, name))) {
    throw late(409, "AlreadyExists", `an instance with the hostname of ${name} already exists in this VPC`);
  }
}

/** Unless it comes from a request, an instance in a subnet needs no group, and may share its DNS label. */
function addInstance(tenant: Tenant, input: InstanceInput, tags: Tags, isRequested: boolean): Instance {
  const flavor = usableFlavor(input.flavorId);
  const image = images.require(tenant, input.imageId, { late: true });
  if (image.status !== "active") throw unusable(`image ${image.name} is ${image.status}`);
  if (input.consolePassword && !defaultUser(image)) {
    throw invalid("consolePassword", `the login user of the image ${image.name} is not known`);
  }
  const place = placement(tenant, input, isRequested);
  const zone = input.availabilityZone ?? place.subnet?.zone ?? DEFAULT_ZONE;
  if (!isZone(zone)) throw unusable(`availability zone ${zone} not found`);
  for (const name of input.sshKeyIds) sshKeys.require(tenant, name, { late: true });
  checkQuota(tenant, "instances", instances.count(tenant) + 1);
  checkQuota(tenant, "vcpus", usage(tenant).vcpus + flavor.vcpus);
  const hostnameKey = hostnameKeyOf(place.vpc, input.name);
  if (isRequested) checkLabelFree(tenant, place.vpc, input.name);

  const { userData, consolePassword, instanceAccess } = input;
  const instance: Instance = {
    ...newRecord(tenant, "BUILD", { name: input.name, tags }),
    flavor,
    image,
    zone,
    hostnameKey,
    ports: [],
    sshKeyNames: input.sshKeyIds,
    userData,
    consolePassword,
    instanceAccess,
  };
  instance.stampedTags = { frostmoln_id: instance.id, frostmoln_type: "instance" };
  instance.ports.push(addPort(tenant, { ...place, instanceId: instance.id }));
  usage(tenant).vcpus += flavor.vcpus;
  countHostname(tenant, hostnameKey, 1);
  return instances.add(tenant, instance);
}

/** Makes a running instance from a create request's body, for a service that owns instances. */
export function launchInstance(tenant: Tenant, body: v.InferInput<typeof instanceSchema>): Instance {
  const input = v.parse(instanceSchema, body);
  return Object.assign(addInstance(tenant, input, input.tags ?? {}, false), { status: "ACTIVE" });
}

export const instanceKind = kind(instances, {
  name: "instances",
  path: "/instances",
  wire: instanceWire,
  mode: "operation",
  tagRules: instanceTags,
  create: {
    body: instanceSchema,
    readyStatus: "ACTIVE",
    check(input, { tenant }) {
      const { userDataLimit } = settings.of(tenant);
      if (Math.ceil(Buffer.byteLength(input.userData ?? "") / 3) * 4 > (userDataLimit ?? Infinity)) {
        throw invalid("userData", `must be at most ${userDataLimit} bytes after base64`);
      }
    },
    make: (input, { tenant, tags, call }) => addInstance(tenant, input, tags, call !== undefined),
  },
  list: { key: "instances" },
  update: {
    method: "PATCH",
    mode: "sync",
    body: v.object({ name: v.nullish(instanceName), metadata: optionalTags }),
    tagField: "metadata",
    check({ ports: [port], hostnameKey }, { name }, { tenant }) {
      if (name && hostnameKeyOf(port?.vpc, name) !== hostnameKey) checkLabelFree(tenant, port?.vpc, name);
    },
    apply: (instance, { name }, { tenant }) => name && rename(tenant, instance, name),
  },
  delete: {},
  routes: instanceRoutes,
  control: {
    hidden: (instance, spell) => ({
      userData: instance.userData,
      consolePassword: instance.consolePassword,
      instanceAccess: instance.instanceAccess,
      sshKeyNames: instance.sshKeyNames,
      ...groupsWire(instance, spell),
    }),
    seedDefaults: { name: "seeded", flavorId: "gp1.small", imageId: DEFAULT_IMAGE_ID },
    sharedFields: ["status", "createdAt", "tags"],
    patch: {
      body: v.object({
        name: v.optional(requiredText),
        flavorId: optionalText,
        securityGroupIds: v.optional(v.array(v.string())),
        portId: optionalText,
      }),
      apply(instance, { name, flavorId, securityGroupIds, portId }, tenant) {
        if (portId && !securityGroupIds) throw invalid("portId", "needs securityGroupIds");
        const ports = portId ? [portOf(tenant, instance, portId)] : instance.ports;
        const groups = securityGroupIds && findGroups(tenant, securityGroupIds);
        if (flavorId) setFlavor(tenant, instance, usableFlavor(flavorId));
        if (name) rename(tenant, instance, name);
        if (groups) for (const port of ports) setGroups(port, groups);
      },
    },
  },
});
