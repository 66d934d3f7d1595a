import {
  allTimeouts,
  computed,
  createdAt,
  entity,
  identifier,
  mustExist,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  parentId,
  required,
  string,
} from "../../engine";
import { byteSize } from "../../engine/managed-sizes";
import { findSnapshot, leastVolumeSize } from "./restore";
import { storageTags } from "./tags";
import { volume } from "./volume";

const replace = "the platform cannot edit it, and a new snapshot has today's data";

export const snapshot = entity({
  noun: "snapshot",
  doc: "A copy of a volume as it is at one moment. It inherits the volume's tags, which show in `tags_all`. It can also be imported by its bare ID.",
  version: 1,
  route: { path: "/volumes/{volume_id}/snapshots", list: { key: "snapshots" }, update: "PUT" },
  tags: storageTags,
  timeouts: allTimeouts("10m"),
  loses: "the data as it was when the snapshot was taken",
  attributes: {
    id: identifier("ID of the snapshot."),
    volume_id: parentId("Volume to copy.", "a snapshot belongs to its volume", {
      sendAs: "volumeId",
      verify: mustExist("volume", (id) => volume.pathOf({ id })),
    }),
    name: required(string, "Name of the snapshot.", { replace, check: notEmpty }),
    description: optional(string, "What the snapshot is for.", { replace, showDrift: "ifSet", absent: null }),
    size_gb: computed(number, "Size in units of 2^30 bytes, so that of a 100 GB volume is 94.", {
      field: "size",
      stable: true,
    }),
    size_bytes: byteSize("Size in bytes.", { stable: true }),
    min_volume_size_gb: computed(nullable(number), "Least `size_gb` of a volume that is made from it.", {
      stable: true,
      read: leastVolumeSize,
    }),
    status: computed(nullableString, "Status, such as `available`.", { stable: true }),
    created_at: createdAt,
  },
  parseImportId: (id) => (id.includes("/") ? undefined : { id }),
  async locate(id, api) {
    const found = await findSnapshot(id, api);
    return found && { volume_id: found.volumeId };
  },
  inheritedTags: async ({ volume_id }, api) => (await volume.get(api, { id: volume_id })).tags ?? new Map(),
});
