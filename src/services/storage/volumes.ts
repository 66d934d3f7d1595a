import * as v from "valibot";
import { collection } from "../../api/collection";
import { flag, many, numberOrZero, someText, tags, text, textOrNull } from "../../api/shapes";

const Volume = v.pipe(
  v.object({
    id: someText,
    name: text,
    description: textOrNull,
    size: v.number(),
    volumeType: textOrNull,
    availabilityZone: textOrNull,
    encrypted: flag,
    sourceSnapshotId: textOrNull,
    iops: numberOrZero,
    throughput: numberOrZero,
    attachments: many(v.object({ instanceId: textOrNull, device: textOrNull })),
    status: textOrNull,
    createdAt: textOrNull,
    metadata: tags,
  }),
  v.transform(({ metadata, ...volume }) => ({ ...volume, tags: metadata })),
);

export const volumes = collection({ path: "/volumes", key: "volumes", item: Volume });

export const volumeFacts = (volume: v.InferOutput<typeof Volume>) => ({
  name: volume.name,
  size_gb: volume.size,
  volume_type: volume.volumeType,
  zone: volume.availabilityZone,
  encrypted: volume.encrypted,
  iops: volume.iops,
  throughput: volume.throughput,
  attached_to: volume.attachments[0]?.instanceId ?? null,
  device_path: volume.attachments[0]?.device ?? null,
  status: volume.status,
  created_at: volume.createdAt,
});
