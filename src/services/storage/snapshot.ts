import type { Api } from "../../api/api";
import { nullIfGone } from "../../api/api-error";
import { sameId } from "../../api/ids";
import {
  allTimeouts,
  computed,
  createdAt,
  entity,
  identifier,
  mustExist,
  notEmpty,
  nullableString,
  number,
  optional,
  parentId,
  required,
  string,
} from "../../engine";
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
    size_gb: computed(number, "Size in GB.", { field: "size", stable: true }),
    status: computed(nullableString, "Status, such as `available`.", { stable: true }),
    created_at: createdAt,
  },
  parseImportId: (id) => (id.includes("/") ? undefined : { id }),
  locate: findVolumeOf,
  inheritedTags: async ({ volume_id }, api) => (await volume.get(api, { id: volume_id })).tags ?? new Map(),
});

async function findVolumeOf(id: string, api: Api): Promise<{ volume_id: string } | null> {
  for (const { id: volume_id } of await volume.findAll(api)) {
    const snapshots = await snapshot.findAll(api, { volume_id }).catch(nullIfGone);
    if (snapshots?.some((one) => sameId(one.id, id))) return { volume_id };
  }
  return null;
}
