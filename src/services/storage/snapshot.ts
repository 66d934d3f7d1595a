import {
  allTimeouts,
  computed,
  createdAt,
  entity,
  identifier,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  parentId,
  required,
  string,
  textIn,
} from "../../engine";
import { byteSize } from "../managed/shared";
import { findSnapshot, leastVolumeSize } from "./restore";
import { storageTags } from "./tags";
import { volume } from "./volume";

const replace = "the platform cannot edit it, and a new snapshot has today's data";

export const snapshot = entity({
  noun: "snapshot",
  doc: "A copy of a volume as it is at one moment. It inherits the volume's tags, which show in `tags_all`. It can also be imported by its bare ID.",
  path: "/volumes/{volume_id}/snapshots",
  list: { key: "snapshots" },
  tags: {
    ...storageTags,
    inherited: async (known, api) => (await volume.get(api, { id: textIn(known, "volume_id") })).tags ?? new Map(),
  },
  timeouts: allTimeouts("10m"),
  protection: "data",
  loses: "the data as it was when the snapshot was taken",
  attributes: {
    id: identifier("ID of the snapshot."),
    volume_id: parentId("frostmoln_volume", "Volume to copy.", "a snapshot belongs to its volume", {
      send: "volumeId",
    }),
    name: required(string, "Name of the snapshot.", { replace, check: notEmpty }),
    description: optional(string, "What the snapshot is for.", { replace, showDrift: "ifSet", absent: null }),
    size_gb: computed(number, "Size in units of 2^30 bytes, so that of a 100 GB volume is 94.", { field: "size" }),
    size_bytes: byteSize("Size in bytes."),
    min_volume_size_gb: computed(nullable(number), "Least `size_gb` of a volume that is made from it.", {
      read: leastVolumeSize,
    }),
    status: computed(nullableString, "Status, such as `available`."),
    created_at: createdAt,
  },
  async locate(id, api) {
    const found = await findSnapshot(id, api);
    return found && { volume_id: found.volumeId };
  },
});
