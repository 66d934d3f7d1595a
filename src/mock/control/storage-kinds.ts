import * as v from "valibot";
import { invalid, optionalText, requiredText } from "../platform/refusal";
import { doAtOnce } from "../platform/work";
import { createSnapshot, removeSnapshot, snapshotSchema, snapshotWire } from "../storage/snapshots";
import { attachVolume, detachVolume } from "../storage/volume-attachments";
import { volumeWire } from "../storage/volume-wire";
import { createVolume, gigabytes, removeVolume, volumeSchema } from "../storage/volumes";
import { ALL_SHARED_FIELDS, objectKind } from "./object-kind";

export const volumes = objectKind({
  collection: (tenant) => tenant.volumes,
  wire: volumeWire,
  seedFields: volumeSchema.entries,
  seedDefaults: { name: "seeded", size: 10 },
  create: (tenant, input) => doAtOnce(createVolume(tenant, input)),
  sharedFields: ALL_SHARED_FIELDS,
  patchFields: { size: v.optional(gigabytes), instanceId: v.nullish(requiredText), device: optionalText },
  patch(tenant, volume, { size, instanceId, device }) {
    if (device && !instanceId) throw invalid("device", "needs instanceId");
    if (instanceId) attachVolume(tenant, volume, tenant.instances.require(instanceId), device);
    if (instanceId === null) detachVolume(volume);
    volume.size = size ?? volume.size;
  },
  remove: removeVolume,
});

export const snapshots = objectKind({
  collection: (tenant) => tenant.snapshots,
  wire: snapshotWire,
  seedFields: snapshotSchema.entries,
  seedDefaults: { name: "seeded" },
  create: (tenant, input) => doAtOnce(createSnapshot(tenant, input)),
  sharedFields: ALL_SHARED_FIELDS,
  remove: removeSnapshot,
});
