import * as v from "valibot";
import type { Call } from "../../http/call";
import { accept } from "../../http/write";
import { byName, kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { newUuid } from "../../platform/random";
import { newRecord } from "../../platform/record";
import { inUse, invalid, optionalText, parse, requiredText, wholeNumber, wrongState } from "../../platform/refusal";
import { DEFAULT_ZONE, isZone } from "../../platform/regions";
import type { Reply } from "../../platform/reply";
import { allocatedBytes, GIB } from "../../platform/sizes";
import { optionalTags } from "../../platform/tags";
import { checkQuota } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import { change } from "../../platform/work";
import { instances } from "../compute/shared";
import { minVolumeSize, snapshots, storageTags, type Volume, volumes, volumeWire } from "./records";
import { VOLUME_TIERS } from "./tiers";
import { attachmentRoutes, attachVolume, detachVolume } from "./volume-attachments";

const gigabytes = wholeNumber(1, 2 ** 31 - 1);

const sized = (size: number) => ({ size, sizeBytes: allocatedBytes(size) });

const volumeSchema = v.object({
  name: requiredText,
  size: gigabytes,
  encrypted: v.nullish(v.literal(false, "encrypted volumes are not offered yet")),
  description: optionalText,
  volumeType: optionalText,
  availabilityZone: optionalText,
  snapshotId: optionalText,
  metadata: optionalTags,
});
const patchSchema = v.object({
  name: v.nullish(requiredText),
  description: v.nullish(v.string()),
  metadata: optionalTags,
});

function offeredTier(volumeType: string | undefined) {
  const tier = VOLUME_TIERS.find(({ listing }) => (volumeType ? listing.key === volumeType : listing.isDefault));
  if (tier?.listing.status !== "offered") throw invalid("volumeType", `${volumeType} is not offered`);
  return tier;
}

function resize(call: Call): Reply {
  const volume = target(volumes, call);
  const { newSizeGb } = parse(v.object({ newSizeGb: gigabytes }), call.body);
  const work = change(volumes.type, "resize", volume, {
    busy: ["resizing"],
    check() {
      const least = Math.floor(volume.sizeBytes / 1e9) + 1;
      if (newSizeGb < least)
        throw invalid("newSizeGb", `must be at least ${least} GB, which is more than is allocated`);
      const status = shownStatus(volume);
      if (!["available", "in-use"].includes(status)) throw wrongState(`cannot resize a volume that is ${status}`);
    },
    apply: () => Object.assign(volume, sized(newSizeGb)),
  });
  return accept(call, work, volumeWire);
}

export const volumeKind = kind(volumes, {
  name: "volumes",
  path: "/volumes",
  wire: volumeWire,
  mode: "operation",
  tagRules: storageTags,
  create: {
    body: volumeSchema,
    tagField: "metadata",
    readyStatus: "available",
    check({ volumeType, availabilityZone: zone = DEFAULT_ZONE }) {
      offeredTier(volumeType);
      if (!isZone(zone)) throw invalid("availabilityZone", `${zone} is not a zone`);
    },
    make(input, { tenant, tags }) {
      const { name, size, availabilityZone: zone = DEFAULT_ZONE } = input;
      const source = input.snapshotId ? snapshots.require(tenant, input.snapshotId) : undefined;
      if (source && size < minVolumeSize(source))
        throw invalid("size", `must be at least ${minVolumeSize(source)} GB for this snapshot`);
      if (source && shownStatus(source) !== "available") throw wrongState(`the snapshot is ${shownStatus(source)}`);
      checkQuota(tenant, "volumes", volumes.count(tenant) + 1);
      const description = input.description ?? `Volume ${name}, created by the platform`;
      const volume: Volume = {
        ...newRecord(tenant, "creating", { name, description, tags }),
        ...sized(size),
        tier: offeredTier(input.volumeType),
        zone,
        sourceSnapshotId: source?.id,
      };
      volume.stampedTags = {
        "request-id": newUuid(tenant.settings),
        "customer-id": tenant.userId,
        "project-id": tenant.id,
        frostmoln_id: volume.id,
        "frostmoln-type": "volume",
      };
      return volume;
    },
  },
  list: { key: "volumes", filters: { name: byName } },
  update: { method: "PATCH", mode: "sync", body: patchSchema, tagField: "metadata" },
  delete: {
    busy: ["deleting"],
    errorStatus: "error_deleting",
    check(volume, { tenant }) {
      if (volume.attachment || volume.busy === "attaching") throw inUse("the volume is attached to an instance");
      const { length } = snapshots.all(tenant, volume);
      if (length > 0) throw inUse(`the volume has ${length} snapshot(s)`);
    },
  },
  routes: { ...attachmentRoutes, "POST /volumes/:id/resize": resize },
  control: {
    seedDefaults: { name: "seeded", size: 10 },
    seed: {
      body: v.object({ beforeDecimalSizes: v.optional(v.boolean()) }),
      apply(volume, { beforeDecimalSizes }) {
        if (beforeDecimalSizes) volume.sizeBytes = volume.size * GIB;
      },
    },
    patch: {
      body: v.object({ size: v.optional(gigabytes), instanceId: v.nullish(requiredText), device: optionalText }),
      apply(volume, { size, instanceId, device }, tenant) {
        if (device && !instanceId) throw invalid("device", "needs instanceId");
        if (instanceId) attachVolume(tenant, volume, instances.require(tenant, instanceId), device);
        if (instanceId === null) detachVolume(tenant, volume);
        if (size) Object.assign(volume, sized(size));
      },
    },
  },
});
