import * as v from "valibot";
import { groupsWire } from "../compute/instance-routes";
import {
  createInstance,
  instanceSchema,
  instanceWire,
  removeInstance,
  rename,
  setFlavor,
  usableFlavor,
} from "../compute/instances";
import { findGroups, portOf, setGroups } from "../compute/ports";
import { createSshKey, sshKeySchema, sshKeyWire } from "../compute/ssh-keys";
import { DEFAULT_IMAGE } from "../platform/catalog";
import { invalid, optionalText, requiredText } from "../platform/refusal";
import { doAtOnce } from "../platform/work";
import { objectKind, TAG_FIELDS } from "./object-kind";

export const instances = objectKind({
  collection: (tenant) => tenant.instances,
  wire: instanceWire,
  hidden: (instance, spell) => ({
    userData: instance.userData,
    consolePassword: instance.consolePassword,
    instanceAccess: instance.instanceAccess,
    sshKeyNames: instance.sshKeyNames,
    ...groupsWire(instance, spell),
  }),
  seedFields: instanceSchema.entries,
  seedDefaults: { name: "seeded", flavorId: "gp1.small", imageId: DEFAULT_IMAGE.id },
  create: (tenant, input) => doAtOnce(createInstance(tenant, input, { needsGroups: false })),
  sharedFields: ["status", "createdAt", ...TAG_FIELDS],
  patchFields: {
    name: v.optional(requiredText),
    flavorId: optionalText,
    securityGroupIds: v.optional(v.array(v.string())),
    portId: optionalText,
  },
  patch(tenant, instance, { name, flavorId, securityGroupIds, portId }) {
    if (portId && !securityGroupIds) throw invalid("portId", "needs securityGroupIds");
    const ports = portId ? [portOf(tenant, instance, portId)] : instance.ports;
    const groups = securityGroupIds && findGroups(tenant, securityGroupIds);
    if (flavorId) setFlavor(tenant, instance, usableFlavor(flavorId));
    if (name) rename(tenant, instance, name);
    if (groups) for (const port of ports) setGroups(port, groups);
  },
  remove: removeInstance,
});

export const sshKeys = objectKind({
  collection: (tenant) => tenant.sshKeys,
  wire: sshKeyWire,
  seedFields: sshKeySchema.entries,
  create: createSshKey,
  sharedFields: ["createdAt", ...TAG_FIELDS],
  patchFields: { publicKey: optionalText },
  patch(_tenant, key, { publicKey }) {
    key.publicKey = publicKey ?? key.publicKey;
  },
  remove: (tenant, key) => tenant.sshKeys.delete(key.name),
});
