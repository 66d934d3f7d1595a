import * as v from "valibot";
import type { ObjectRoutes } from "../../control/control-request";
import { type Call, type Routes, show } from "../../http/call";
import { accept } from "../../http/write";
import { target } from "../../kind/locate";
import { invalid, nested, optionalText, parse, requiredText, wrongState } from "../../platform/refusal";
import { json, type Reply } from "../../platform/reply";
import { checkQuota } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import { change } from "../../platform/work";
import { addPort, findGroups, type Port, setGroups, subnets } from "../network/shared";
import { usableFlavor } from "./flavors";
import { groupsWire, type Instance, instances, portOf, setFlavor, usage } from "./instance";
import { settings } from "./settings";

const resizeSchema = v.object({ flavorId: requiredText });
const groupsSchema = v.object({
  securityGroupIds: v.nullish(v.array(v.string()), []),
  clearSecurityGroups: v.nullish(v.boolean()),
});

function resize(call: Call): Reply {
  const { tenant, body } = call;
  const instance = target(instances, call);
  const operationId = `resize-instance-${tenant.id}-${instance.id}`;
  if (!v.is(resizeSchema, body)) throw nested(400, "INVALID_REQUEST", "flavorId is required");
  if (instance.busy) throw nested(409, "RESIZE_IN_PROGRESS", "a resize is already running", { operationId });
  if (body.flavorId === instance.flavor.id)
    throw nested(400, "INVALID_REQUEST", "the instance already has that flavor");
  const work = change(instances.type, "resize", instance, {
    busy: ["RESIZE", "VERIFY_RESIZE"],
    check() {
      if (!["ACTIVE", "SHUTOFF"].includes(instance.status)) {
        throw wrongState(`cannot resize an instance that is ${instance.status}`);
      }
      const growth = usableFlavor(body.flavorId).vcpus - instance.flavor.vcpus;
      if (growth > 0) checkQuota(tenant, "vcpus", usage(tenant).vcpus + growth);
    },
    apply() {
      setFlavor(tenant, instance, usableFlavor(body.flavorId));
      if (settings.of(tenant).guestFailsToBoot) instance.status = "SHUTOFF";
    },
  });
  return accept(call, { ...work, operationId });
}

function power(call: Call, action: string, from: string, to: string): Reply {
  const instance = target(instances, call);
  const work = change(instances.type, action, instance, {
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

function regroup(call: Call, instance: Instance, ports: () => Port[]): Reply {
  const { securityGroupIds, clearSecurityGroups } = parse(groupsSchema, call.body);
  if (securityGroupIds.length === 0 && !clearSecurityGroups) {
    throw invalid("securityGroupIds", "an empty list needs clearSecurityGroups");
  }
  const work = change(instances.type, "set-security-groups", instance, {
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
  "POST /instances/:id/resize": resize,
  "POST /instances/:id/stop": (call) => power(call, "stop", "ACTIVE", "SHUTOFF"),
  "POST /instances/:id/start": (call) => power(call, "start", "SHUTOFF", "ACTIVE"),
  "GET /instances/:id/security-groups": (call) => show(call, target(instances, call), groupsWire),
  "PUT /instances/:id/security-groups": (call) => {
    const instance = target(instances, call);
    return regroup(call, instance, () => instance.ports);
  },
  "PUT /instances/:id/ports/:port/security-groups": (call) => {
    const instance = target(instances, call);
    const ports = () => [portOf(call.tenant, instance, call.params[1] ?? "")];
    ports();
    return regroup(call, instance, ports);
  },
};

const portSchema = v.strictObject({ subnetId: optionalText, securityGroupIds: v.optional(v.array(v.string()), []) });

export const instanceControl: ObjectRoutes = {
  "POST /objects/instances/:id/ports": (call) => {
    const { tenant, spell } = call;
    const instance = target(instances, call);
    const { subnetId, securityGroupIds } = parse(portSchema, call.body);
    const subnet = subnetId ? subnets.require(tenant, subnetId) : undefined;
    const port = addPort(tenant, { subnet, groups: findGroups(tenant, securityGroupIds), instanceId: instance.id });
    instance.ports.push(port);
    return json({ portId: spell("nic", port.id), privateIp: port.address }, 201);
  },
};
