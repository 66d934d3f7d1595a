import * as v from "valibot";
import { accept, type Call, list, type Routes, show } from "../http/call";
import type { Spell } from "../platform/ids";
import type { Instance, Port } from "../platform/records";
import { invalid, nested, parse, requiredText, wrongState } from "../platform/refusal";
import { instanceTags, optionalTags } from "../platform/tags";
import { amend, checkQuota } from "../platform/tenant";
import { shownStatus } from "../platform/wire";
import { change } from "../platform/work";
import {
  createInstance,
  INSTANCE,
  instanceName,
  instanceSchema,
  instanceWire,
  removeInstance,
  rename,
  setFlavor,
  usableFlavor,
} from "./instances";
import { findGroups, groupsOf, portOf, setGroups } from "./ports";

const patchSchema = v.object({ name: v.nullish(instanceName), metadata: optionalTags });
const resizeSchema = v.object({ flavorId: requiredText });
const groupsSchema = v.object({
  securityGroupIds: v.nullish(v.array(v.string()), []),
  clearSecurityGroups: v.nullish(v.boolean()),
});

const target = ({ tenant, id }: Call) => tenant.instances.require(id);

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

function resize(call: Call): Response {
  const { tenant, body } = call;
  const instance = target(call);
  const operationId = `resize-instance-${tenant.id}-${instance.id}`;
  if (!v.is(resizeSchema, body)) throw nested(400, "INVALID_REQUEST", "flavorId is required");
  if (instance.busy) throw nested(409, "RESIZE_IN_PROGRESS", "a resize is already running", { operationId });
  if (body.flavorId === instance.flavor.id)
    throw nested(400, "INVALID_REQUEST", "the instance already has that flavor");
  const work = change(INSTANCE, "resize", instance, {
    busy: ["RESIZE", "VERIFY_RESIZE"],
    check() {
      if (!["ACTIVE", "SHUTOFF"].includes(instance.status)) {
        throw wrongState(`cannot resize an instance that is ${instance.status}`);
      }
      const growth = usableFlavor(body.flavorId).vcpus - instance.flavor.vcpus;
      if (growth > 0) checkQuota(tenant, "vcpus", tenant.usedVcpus + growth);
    },
    apply() {
      setFlavor(tenant, instance, usableFlavor(body.flavorId));
      if (tenant.settings.guestFailsToBoot) instance.status = "SHUTOFF";
    },
  });
  return accept(call, { ...work, operationId });
}

function power(call: Call, action: string, from: string, to: string): Response {
  const instance = target(call);
  const work = change(INSTANCE, action, instance, {
    check() {
      const status = shownStatus(instance);
      if (status !== from) throw wrongState(`cannot ${action} an instance that is ${status}`);
    },
    apply() {
      instance.status = to;
    },
  });
  return accept(call, work);
}

function regroup(call: Call, instance: Instance, ports: () => Port[]): Response {
  const { securityGroupIds, clearSecurityGroups } = parse(groupsSchema, call.body);
  if (securityGroupIds.length === 0 && !clearSecurityGroups) {
    throw invalid("securityGroupIds", "an empty list needs clearSecurityGroups");
  }
  const work = change(INSTANCE, "set-security-groups", instance, {
    check() {
      ports();
      findGroups(call.tenant, securityGroupIds);
    },
    apply() {
      for (const port of ports()) setGroups(port, findGroups(call.tenant, securityGroupIds));
    },
  });
  return accept(call, work, groupsWire);
}

export const instanceRoutes: Routes = {
  "POST /instances": (call) =>
    accept(call, createInstance(call.tenant, parse(instanceSchema, call.body)), instanceWire),
  "GET /instances": (call) => list(call, "instances", call.tenant.instances.values(), instanceWire),
  "GET /instances/:id": (call) => show(call, target(call), instanceWire),
  "PATCH /instances/:id": (call) => {
    const instance = target(call);
    const { name, metadata } = parse(patchSchema, call.body);
    amend(call.tenant, instance, instanceTags, { tags: metadata });
    if (name) rename(call.tenant, instance, name);
    return show(call, instance, instanceWire);
  },
  "DELETE /instances/:id": (call) => {
    const instance = target(call);
    return accept(call, change(INSTANCE, "delete", instance, { apply: () => removeInstance(call.tenant, instance) }));
  },
  "POST /instances/:id/resize": resize,
  "POST /instances/:id/stop": (call) => power(call, "stop", "ACTIVE", "SHUTOFF"),
  "POST /instances/:id/start": (call) => power(call, "start", "SHUTOFF", "ACTIVE"),
  "GET /instances/:id/security-groups": (call) => show(call, target(call), groupsWire),
  "PUT /instances/:id/security-groups": (call) => {
    const instance = target(call);
    return regroup(call, instance, () => instance.ports);
  },
  "PUT /instances/:id/ports/:childId/security-groups": (call) => {
    const instance = target(call);
    const ports = () => [portOf(call.tenant, instance, call.childId)];
    ports();
    return regroup(call, instance, ports);
  },
};
