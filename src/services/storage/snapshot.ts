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

const replace = "the platform cannot edit a snapshot, and a new one would hold today's data";

export const snapshot = entity({
  noun: "snapshot",
  doc: "A copy of a volume at one moment. It inherits the volume's tags, which show in `tags_all`. It can also be imported by its ID alone.",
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
    volume_id: parentId("frostmoln_volume", "Volume to take the snapshot of.", "a snapshot belongs to its volume", {
      send: "volumeId",
    }),
    name: required(string, "Name of the snapshot.", { replace, check: notEmpty }),
    description: optional(string, "What the snapshot is for.", { replace, showDrift: "ifSet", absent: null }),
    size_gb: computed(number, "Size in GiB (2^30 bytes). A snapshot of a 100 GB volume shows 94.", { field: "size" }),
    size_bytes: byteSize("Size in bytes."),
    min_volume_size_gb: computed(
      nullable(number),
      "Smallest `size_gb` that a volume restored from this snapshot can have.",
      {
        read: leastVolumeSize,
      },
    ),
    status: computed(nullableString, "Status, such as `available`."),
    created_at: createdAt,
  },
  async locate(id, api) {
    const found = await findSnapshot(id, api);
    return found && { volume_id: found.volumeId };
  },
});
