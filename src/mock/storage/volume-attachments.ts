import * as v from "valibot";
import { accept, type Routes } from "../http/call";
import { newUuid } from "../platform/random";
import type { Instance, Volume } from "../platform/records";
import { conflict, optionalText, parse, raise, requiredText, wrongState } from "../platform/refusal";
import { type Tenant, timestamp } from "../platform/tenant";
import { shownStatus } from "../platform/wire";
import { change } from "../platform/work";
import { VOLUME, volumeWire } from "./volume-wire";

const attachSchema = v.object({ instanceId: requiredText, device: optionalText });
const DEVICES = [..."bcdefghijklmnopqrstuvwxyz"].map((letter) => `/dev/vd${letter}`);

function freeDevice(instance: Instance, wanted: string | undefined): string {
  const taken = new Set(["/dev/vda", ...[...instance.volumes].map((volume) => volume.attachment?.device)]);
  const free = (wanted ? [wanted] : DEVICES).find((device) => !taken.has(device));
  return free ?? raise(conflict(`${wanted ?? "every device"} is in use on the instance`));
}

export function attachVolume(tenant: Tenant, volume: Volume, instance: Instance, wantedDevice?: string): void {
  const device = freeDevice(instance, wantedDevice);
  detachVolume(volume);
  volume.attachment = { id: newUuid(tenant.settings), instance, device, attachedAt: timestamp(tenant.settings) };
  volume.status = "in-use";
  instance.volumes.add(volume);
}

export function detachVolume(volume: Volume): void {
  if (!volume.attachment) return;
  volume.attachment.instance.volumes.delete(volume);
  volume.attachment = undefined;
  volume.status = "available";
}

export const attachmentRoutes: Routes = {
  "POST /volumes/:id/attach": (call) => {
    const { tenant } = call;
    const volume = tenant.volumes.require(call.id);
    const { instanceId, device } = parse(attachSchema, call.body);
    const work = change(VOLUME, "attach", volume, {
      busy: ["attaching"],
      check() {
        const status = shownStatus(volume);
        if (status !== "available") throw wrongState(`cannot attach a volume that is ${status}`);
        freeDevice(tenant.instances.require(instanceId), device);
      },
      apply: () => attachVolume(tenant, volume, tenant.instances.require(instanceId), device),
    });
    return accept(call, work, volumeWire);
  },
  "POST /volumes/:id/detach": (call) => {
    const volume = call.tenant.volumes.require(call.id);
    parse(v.object({ force: v.nullish(v.boolean()) }), call.body);
    const work = change(VOLUME, "detach", volume, {
      busy: ["detaching"],
      check() {
        if (!volume.attachment) throw wrongState("the volume is not attached");
        if (volume.busy) throw wrongState(`cannot detach a volume that is ${volume.busy}`);
      },
      apply: () => detachVolume(volume),
    });
    return accept(call, work, volumeWire);
  },
};
