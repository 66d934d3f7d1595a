import type { Api } from "../../api/api";
import { perform } from "../../api/operations";
import { notEmpty, wholeNumber } from "../../engine/checks";
import { identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { storageTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import {
  bool,
  computed,
  Failure,
  nullable,
  number,
  optional,
  optionalComputed,
  required,
  string,
} from "../../framework";
import { volumeFacts, volumes } from "./volumes";

const replace = "the platform fixes it when the volume is made";

export const volumeAttributes = {
  id: identifier("ID of the volume."),
  name: required(string, "Name of the volume.", { check: notEmpty }),
  description: optional(string, "What the volume is for."),
  size_gb: required(number, "Size in GB. It grows in place, and cannot shrink.", { check: wholeNumber(1) }),
  volume_type: optionalComputed(
    nullable(string),
    "Key of a tier from `frostmoln_volume_tiers`. Left out, the default one.",
    {
      replace,
    },
  ),
  zone: optionalComputed(nullable(string), "Availability zone.", { replace }),
  encrypted: optionalComputed(bool, "Whether it is encrypted at rest.", {
    replace,
    replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
  }),
  snapshot_id: optional(idType, "Snapshot to start from. Removing it later keeps the volume.", {
    replace,
    replaceIf: (planned) => Boolean(planned),
  }),
  iops: computed(number, "Operations per second that it is allowed.", { stable: true }),
  throughput: computed(number, "Throughput that it is allowed.", { stable: true }),
  attached_to: computed(nullable(idType), "Instance that it is attached to."),
  device_path: computed(nullable(string), "Device on that instance."),
  status: computed(nullable(string), "Status, such as `available` or `in-use`."),
  created_at: computed(nullable(string), "Time of creation.", { stable: true }),
};

const CANNOT_SHRINK = "A volume cannot shrink";
const cureForShrinking = (size: number) =>
  `It has ${size} GB. Set size_gb to that or more; for a smaller one, make a new volume and copy the data.`;

export const volume = objectResource({
  noun: "volume",
  doc: "A block storage volume. Attach it with a `frostmoln_volume_attachment`.",
  attributes: volumeAttributes,
  tags: storageTags,
  timeouts: allTimeouts("5m"),
  listed: volumes,
  store: () => volumes,
  advice: () => ({ resource_in_use: "Detach the volume and delete its snapshots first." }),

  plan({ prior, planned: { size_gb }, replacedBy }, { warn }) {
    // An error here would also block destroy.
    if (prior && typeof size_gb === "number" && size_gb < prior.size_gb && replacedBy().length === 0) {
      warn(CANNOT_SHRINK, `Apply will fail. ${cureForShrinking(prior.size_gb)}`, "size_gb");
    }
  },
  // The platform writes a description of its own where none was given.
  observe: (found, prior) => ({
    ...volumeFacts(found),
    description: prior.description ? found.description : undefined,
  }),
  confirms: ({ sourceSnapshotId }) => ({ snapshot_id: [sourceSnapshotId] }),

  create: (input, metadata) => ({
    body: {
      name: input.name,
      size: input.size_gb,
      encrypted: input.encrypted ?? false,
      description: input.description || undefined,
      volumeType: input.volume_type || undefined,
      availabilityZone: input.zone || undefined,
      sourceSnapshotId: input.snapshot_id || undefined,
      metadata,
    },
  }),
  matches: (found, { name, size_gb }) => found.name === name && found.size === size_gb,

  async update({ id, input, prior, changed, step }, { api, limit }) {
    if (input.size_gb < prior.size_gb) throw new Failure(CANNOT_SHRINK, cureForShrinking(prior.size_gb), "size_gb");
    const path = volumes.pathOf(id);
    await step(["name", "description", "tags"], (metadata) => {
      const name = changed("name") ? input.name : undefined;
      const description = changed("description") ? (input.description ?? "") : undefined;
      return api.send({ method: "PATCH", path, body: { name, description, metadata } });
    });
    const hasGrown = async (bounded: Api) => (await volumes.find(bounded, id))?.size === input.size_gb;
    await step(["size_gb"], () =>
      perform(api, { method: "POST", path: `${path}/resize`, body: { newSizeGb: input.size_gb } }, limit(), hasGrown),
    );
  },
});
