import {
  bool,
  computed,
  listOf,
  lookupOf,
  mapOf,
  nullable,
  nullableString,
  number,
  object,
  string,
  updatedAt,
} from "../../engine";
import { volume } from "./volume";

const attachment = object({
  id: computed(nullableString, "ID of the attachment."),
  volume_id: computed(nullableString, "ID of the volume."),
  instance_id: computed(nullableString, "ID of the instance that the volume is attached to."),
  device: computed(nullableString, "Device on that instance, such as `/dev/vdb`."),
  attached_at: computed(nullableString, "Time when it was attached."),
});

export const volumeLookup = lookupOf(volume, {
  doc: "An existing volume, by its ID or its name.",
  by: ["id", "name"],
  attributes: {
    size: computed(number, "The same as `size_gb`."),
    availability_zone: computed(nullableString, "The same as `zone`."),
    metadata: computed(nullable(mapOf(string)), "The same as `tags`.", { field: false }),
    iops: computed(nullable(number), "Limit on I/O operations per second. Null if the platform does not say."),
    throughput: computed(nullable(number), "Limit on throughput. Null if the platform does not say."),
    bootable: computed(bool, "Whether an instance can boot from it."),
    source_snapshot_id: computed(nullableString, "The same as `snapshot_id`."),
    source_image_id: computed(nullableString, "ID of the image that the volume was created from."),
    source_volume_id: computed(nullableString, "ID of the volume that this one is a clone of."),
    tenant_id: computed(nullableString, "ID of the tenant that owns the volume."),
    updated_at: updatedAt,
    attachments: computed(listOf(attachment), "The instances that the volume is attached to."),
  },
  complete: async ({ tags }) => ({ metadata: tags?.size ? tags : null }),
});
