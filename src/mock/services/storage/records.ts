import type { Wire } from "../../http/call";
import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import type { TagRules } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import type { Instance } from "../compute/shared";
import { settings } from "./settings";
import type { VolumeTier } from "./tiers";

export interface Volume extends Stored {
  /** As asked for, in units of 10^9 bytes. An older volume counts units of 2^30. */
  size: number;
  sizeBytes: number;
  tier: VolumeTier;
  zone: string;
  sourceSnapshotId?: string;
  attachment?: { id: string; instance: Instance; device: string; attachedAt: string };
}

export interface Snapshot extends Stored {
  parent: Volume;
  sizeBytes: number;
}

export const volumes = store<Volume>({ noun: "volume", prefix: "vol" });
export const snapshots = store<Snapshot>({ noun: "snapshot", prefix: "vsn", parent: volumes });

/** Reserved keys are dropped without a word. */
export const storageTags: TagRules = (tags) =>
  Object.fromEntries(
    Object.entries(tags).filter(([key]) => !/^(frostmoln[_-]|(request|customer|project)-id$)/.test(key)),
  );

export const shownSize = (tenant: Tenant, size: number) =>
  ({ all: size, noMinimum: size, zero: 0, none: undefined })[settings.of(tenant).storageSizeFields];

export const minVolumeSize = (snapshot: Snapshot) => Math.ceil(snapshot.sizeBytes / 1e9);

export const volumeWire: Wire<Volume> = ({ attachment, ...volume }, spell, tenant) =>
  omitEmpty({
    id: spell("vol", volume.id),
    tenantId: spell("ten", tenant.id),
    name: volume.name,
    description: volume.description,
    size: volume.size,
    sizeBytes: shownSize(tenant, volume.sizeBytes),
    volumeType: volume.tier.listing.key,
    availabilityZone: volume.zone,
    encrypted: false,
    bootable: false,
    sourceSnapshotId: spell("vsn", volume.sourceSnapshotId),
    iops: volume.tier.iops,
    throughput: volume.tier.throughput,
    status: shownStatus(volume),
    attachments: attachment && [
      {
        id: attachment.id,
        volumeId: spell("vol", volume.id),
        instanceId: spell("ins", attachment.instance.id),
        device: attachment.device,
        attachedAt: attachment.attachedAt,
      },
    ],
    metadata: shownTags(volume),
    createdAt: volume.createdAt,
    updatedAt: volume.updatedAt ?? volume.createdAt,
  });
