import * as v from "valibot";
import { accept, type Call, list, type Routes, show } from "../http/call";
import { DEFAULT_ZONE, isZone, VOLUME_TIERS } from "../platform/catalog";
import { newUuid } from "../platform/random";
import type { Volume } from "../platform/records";
import { inUse, invalid, optionalText, parse, requiredText, wholeNumber, wrongState } from "../platform/refusal";
import { optionalTags, storageTags } from "../platform/tags";
import { amend, checkQuota, initialTags, newRecord, type Tenant } from "../platform/tenant";
import { shownStatus } from "../platform/wire";
import { change, creation, type Work } from "../platform/work";
import { removeSnapshot } from "./snapshots";
import { detachVolume } from "./volume-attachments";
import { VOLUME, volumeWire } from "./volume-wire";

export const gigabytes = wholeNumber(1, 2 ** 31 - 1);

export const volumeSchema = v.object({
  name: requiredText,
  size: gigabytes,
  encrypted: v.nullish(v.literal(false, "encrypted volumes are not offered yet")),
  description: optionalText,
  volumeType: optionalText,
  availabilityZone: optionalText,
  sourceSnapshotId: optionalText,
  metadata: optionalTags,
});
const patchSchema = v.object({
  name: v.nullish(requiredText),
  description: v.nullish(v.string()),
  metadata: optionalTags,
});

export function createVolume(tenant: Tenant, input: v.InferOutput<typeof volumeSchema>): Work<Volume> {
  const { name, size, volumeType, availabilityZone: zone = DEFAULT_ZONE } = input;
  const tier = VOLUME_TIERS.find(({ listing }) => (volumeType ? listing.key === volumeType : listing.isDefault));
  if (tier?.listing.status !== "offered") throw invalid("volumeType", `${volumeType} is not offered`);
  if (!isZone(zone)) throw invalid("availabilityZone", `${zone} is not a zone`);
  return creation(VOLUME, {
    insert() {
      const source = input.sourceSnapshotId ? tenant.snapshots.require(input.sourceSnapshotId) : undefined;
      if (source && size < source.size) throw invalid("size", `is below the snapshot's ${source.size} GB`);
      checkQuota(tenant, "volumes", tenant.volumes.size + 1);
      const description = input.description ?? `Volume ${name}, created by the platform`;
      const tags = initialTags(tenant, storageTags, input.metadata);
      const volume: Volume = {
        ...newRecord(tenant, "creating", { name, description, tags }),
        size,
        tier,
        zone,
        sourceSnapshotId: source?.id,
        snapshots: new Set(),
      };
      volume.stampedTags = {
        "request-id": newUuid(tenant.settings),
        "customer-id": tenant.userId,
        "project-id": tenant.id,
        frostmoln_id: volume.id,
        "frostmoln-type": "volume",
      };
      tenant.volumes.set(volume.id, volume);
      return volume;
    },
    remove: (volume) => removeVolume(tenant, volume),
    readyStatus: "available",
  });
}

export function removeVolume(tenant: Tenant, volume: Volume): void {
  detachVolume(volume);
  for (const snapshot of volume.snapshots) removeSnapshot(tenant, snapshot);
  tenant.volumes.discard(volume);
}

const target = ({ tenant, id }: Call) => tenant.volumes.require(id);

export const volumeRoutes: Routes = {
  "POST /volumes": (call) => accept(call, createVolume(call.tenant, parse(volumeSchema, call.body)), volumeWire),
  "GET /volumes": (call) => {
    const { name } = call.query;
    const volumes = [...call.tenant.volumes.values()].filter((volume) => !name || volume.name === name);
    return list(call, "volumes", volumes, volumeWire);
  },
  "GET /volumes/:id": (call) => show(call, target(call), volumeWire),
  "PATCH /volumes/:id": (call) => {
    const volume = target(call);
    const { metadata, ...fields } = parse(patchSchema, call.body);
    amend(call.tenant, volume, storageTags, { ...fields, tags: metadata });
    return show(call, volume, volumeWire);
  },
  "POST /volumes/:id/resize": (call) => {
    const volume = target(call);
    const { newSizeGb } = parse(v.object({ newSizeGb: gigabytes }), call.body);
    const work = change(VOLUME, "resize", volume, {
      busy: ["resizing"],
      check() {
        if (newSizeGb <= volume.size) throw invalid("newSizeGb", `must be above the current ${volume.size} GB`);
        const status = shownStatus(volume);
        if (!["available", "in-use"].includes(status)) throw wrongState(`cannot resize a volume that is ${status}`);
      },
      apply() {
        volume.size = newSizeGb;
      },
    });
    return accept(call, work, volumeWire);
  },
  "DELETE /volumes/:id": (call) => {
    const volume = target(call);
    const work = change({ ...VOLUME, errorStatus: "error_deleting" }, "delete", volume, {
      busy: ["deleting"],
      check() {
        if (volume.attachment || volume.busy === "attaching") throw inUse("the volume is attached to an instance");
        if (volume.snapshots.size > 0) throw inUse(`the volume has ${volume.snapshots.size} snapshot(s)`);
      },
      apply: () => removeVolume(call.tenant, volume),
    });
    return accept(call, work);
  },
};
