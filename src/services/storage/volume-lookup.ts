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
  instance_id: computed(nullableString, "Instance that it is attached to."),
  device: computed(nullableString, "Device on that instance."),
  attached_at: computed(nullableString, "Time when it was attached."),
});

export const volumeLookup = lookupOf(volume, {
  doc: "An existing volume, by its ID or its name.",
  by: ["id", "name"],
  attributes: {
    size: computed(number, "The same as `size_gb`."),
    availability_zone: computed(nullableString, "The same as `zone`."),
    metadata: computed(nullable(mapOf(string)), "The same as `tags`.", { field: false }),
    iops: computed(nullable(number), "Operations per second that it is allowed. Null if the platform does not say."),
    throughput: computed(nullable(number), "Throughput that it is allowed. Null if the platform does not say."),
    bootable: computed(bool, "Whether an instance can boot from it."),
    source_snapshot_id: computed(nullableString, "The same as `snapshot_id`."),
    source_image_id: computed(nullableString, "Image that it was made from."),
    source_volume_id: computed(nullableString, "Volume that it is a clone of."),
    tenant_id: computed(nullableString, "Tenant that owns it."),
    updated_at: updatedAt,
    attachments: computed(listOf(attachment), "The instances that it is attached to."),
  },
  complete: async ({ tags }) => ({ metadata: tags?.size ? tags : null }),
});
