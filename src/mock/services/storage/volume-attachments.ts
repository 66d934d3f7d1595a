import * as v from "valibot";
import type { Routes } from "../../http/call";
import { accept } from "../../http/write";
import { target } from "../../kind/locate";
import { newUuid } from "../../platform/random";
import { conflict, optionalText, parse, raise, requiredText, wrongState } from "../../platform/refusal";
import { perTenant, type Tenant, timestamp } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import { change } from "../../platform/work";
import { type Instance, instances } from "../compute/shared";
import { type Volume, volumes, volumeWire } from "./records";

const attachSchema = v.object({ instanceId: requiredText, device: optionalText });
const DEVICES = [..."bcdefghijklmnopqrstuvwxyz"].map((letter) => `/dev/vd${letter}`);

const attachedVolumes = perTenant(() => new Map<Instance, Set<Volume>>());
const volumesOn = (tenant: Tenant, instance: Instance) => attachedVolumes(tenant).get(instance) ?? new Set<Volume>();

function freeDevice(tenant: Tenant, instance: Instance, wanted: string | undefined): string {
  const taken = new Set(["/dev/vda", ...[...volumesOn(tenant, instance)].map((volume) => volume.attachment?.device)]);
  const free = (wanted ? [wanted] : DEVICES).find((device) => !taken.has(device));
  return free ?? raise(conflict(`${wanted ?? "every device"} is in use on the instance`));
}

export function attachVolume(tenant: Tenant, volume: Volume, instance: Instance, wantedDevice?: string): void {
  const device = freeDevice(tenant, instance, wantedDevice);
  detachVolume(tenant, volume);
  volume.attachment = { id: newUuid(tenant.settings), instance, device, attachedAt: timestamp(tenant.settings) };
  volume.status = "in-use";
  attachedVolumes(tenant).set(instance, volumesOn(tenant, instance).add(volume));
}

export function detachVolume(tenant: Tenant, volume: Volume): void {
  if (!volume.attachment) return;
  volumesOn(tenant, volume.attachment.instance).delete(volume);
  volume.attachment = undefined;
  volume.status = "available";
}

volumes.onRemove(detachVolume);
instances.onRemove((tenant, instance) => {
  for (const volume of volumesOn(tenant, instance)) detachVolume(tenant, volume);
  attachedVolumes(tenant).delete(instance);
});

export const attachmentRoutes: Routes = {
  "POST /volumes/:id/attach": (call) => {
    const { tenant } = call;
    const volume = target(volumes, call);
    const { instanceId, device } = parse(attachSchema, call.body);
    const work = change(volumes.type, "attach", volume, {
      busy: ["attaching"],
      check() {
        const status = shownStatus(volume);
        if (status !== "available") throw wrongState(`cannot attach a volume that is ${status}`);
        freeDevice(tenant, instances.require(tenant, instanceId), device);
      },
      apply: () => attachVolume(tenant, volume, instances.require(tenant, instanceId), device),
    });
    return accept(call, work, volumeWire);
  },
  "POST /volumes/:id/detach": (call) => {
    const volume = target(volumes, call);
    parse(v.object({ force: v.nullish(v.boolean()) }), call.body);
    const work = change(volumes.type, "detach", volume, {
      busy: ["detaching"],
      check() {
        if (!volume.attachment) throw wrongState("the volume is not attached");
        if (volume.busy) throw wrongState(`cannot detach a volume that is ${volume.busy}`);
      },
      apply: () => detachVolume(call.tenant, volume),
    });
    return accept(call, work, volumeWire);
  },
};
