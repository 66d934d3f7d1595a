import * as v from "valibot";
import type { Api } from "../../api/api";
import { nullIfGone } from "../../api/api-error";
import { collection } from "../../api/collection";
import { sameId } from "../../api/ids";
import { numberOrZero, someText, tags, text, textOrNull } from "../../api/shapes";
import { notEmpty } from "../../engine/checks";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { storageTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import { computed, nullable, number, optional, required, string } from "../../framework";
import { volumes } from "./volumes";

const Snapshot = v.pipe(
  v.object({
    id: someText,
    name: text,
    description: textOrNull,
    volumeId: text,
    size: numberOrZero,
    status: textOrNull,
    createdAt: textOrNull,
    metadata: tags,
  }),
  v.transform(({ metadata, ...snapshot }) => ({ ...snapshot, tags: metadata })),
);

const snapshotsOf = (volumeId: string) =>
  collection({ path: `${volumes.pathOf(volumeId)}/snapshots`, key: "snapshots", item: Snapshot });

/** For an import by a bare ID: every path to a snapshot goes through its volume. */
const anyVolume = {
  path: volumes.path,
  async find(api: Api, id: string) {
    for (const volume of await volumes.list(api)) {
      const snapshots = await snapshotsOf(volume.id).list(api).catch(nullIfGone);
      const found = snapshots?.find((snapshot) => sameId(snapshot.id, id));
      if (found) return found;
    }
    return null;
  },
};

const replace = "the platform cannot edit it, and a new snapshot has today's data";

export const snapshot = objectResource({
  noun: "snapshot",
  doc: "A copy of a volume as it is at one moment. It inherits the volume's tags, which show in `tags_all`. It can also be imported by its bare ID.",
  attributes: {
    id: identifier("ID of the snapshot."),
    volume_id: required(idType, "Volume to copy.", { replace: "a snapshot belongs to its volume", check: checkId }),
    name: required(string, "Name of the snapshot.", { replace, check: notEmpty }),
    description: optional(string, "What the snapshot is for.", { replace }),
    size_gb: computed(number, "Size in GB.", { stable: true }),
    status: computed(nullable(string), "Status, such as `available`.", { stable: true }),
    created_at: computed(nullable(string), "Time of creation.", { stable: true }),
  },
  identity: ["volume_id", "id"],
  parseImportId: (id) => (id.includes("/") ? undefined : { id }),
  tags: storageTags,
  timeouts: allTimeouts("10m"),
  store: ({ volume_id }) => (volume_id ? snapshotsOf(volume_id) : anyVolume),

  observe: (found, prior) => ({
    volume_id: found.volumeId,
    name: found.name,
    description: prior.description ? found.description : undefined,
    size_gb: found.size,
    status: found.status,
    created_at: found.createdAt,
  }),
  confirms: ({ description }) => ({ description: [description] }),

  create: ({ name, volume_id, description }, metadata) => ({
    body: { name, volumeId: volume_id, description: description || undefined, metadata },
  }),
  matches: (found, { name }) => found.name === name,
  update: ({ id, prior, step }, { api }) =>
    step(["tags"], (metadata) =>
      api.send({ method: "PUT", path: snapshotsOf(prior.volume_id).pathOf(id), body: { metadata } }),
    ),
});
