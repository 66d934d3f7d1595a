import type { Wire } from "../http/call";
import type { Volume } from "../platform/records";
import { omitEmpty, shownStatus, shownTags } from "../platform/wire";
import type { ResourceType } from "../platform/work";

export const VOLUME: ResourceType = { name: "volume", prefix: "vol", errorStatus: "error" };

export const volumeWire: Wire<Volume> = ({ attachment, ...volume }, spell, tenant) =>
  omitEmpty({
    id: spell("vol", volume.id),
    tenantId: spell("ten", tenant.id),
    name: volume.name,
    description: volume.description,
    size: volume.size,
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
