import { sameId } from "../../api/ids";
import {
  allTimeouts,
  bool,
  computed,
  createdAt,
  entity,
  identifier,
  idType,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  optionalComputed,
  required,
  string,
  verifyZone,
  wholeNumber,
} from "../../engine";
import { storageTags } from "./tags";
import { verifyTier } from "./volume-tiers";

const replace = "the platform fixes it when the volume is made";

export const volume = entity({
  noun: "volume",
  doc: "A block storage volume. Attach it with a `frostmoln_volume_attachment`.",
  version: 1,
  route: { path: "/volumes", list: { key: "volumes", filters: { name: "name" } }, update: "PATCH" },
  tags: storageTags,
  timeouts: allTimeouts("5m"),
  loses: "all the data on it",
  attributes: {
    id: identifier("ID of the volume."),
    name: required(string, "Name of the volume.", { check: notEmpty }),
    description: optional(string, "What the volume is for.", { showDrift: "ifSet" }),
    size_gb: required(number, "Size in GB. It grows in place, and cannot shrink.", {
      field: "size",
      growOnly: "for a smaller one, make a new volume and copy the data",
      check: wholeNumber(1),
    }),
    volume_type: optionalComputed(
      nullableString,
      "Key of its tier, from `frostmoln_volume_tiers`. Left out, the default one.",
      { replace, verify: verifyTier },
    ),
    zone: optionalComputed(nullableString, "Availability zone.", {
      field: "availabilityZone",
      replace,
      verify: verifyZone,
    }),
    encrypted: optionalComputed(bool, "Whether it is encrypted at rest.", {
      absent: false,
      replace,
      replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
    }),
    snapshot_id: optional(idType, "Snapshot that it starts from. Removing it later keeps the volume.", {
      field: "sourceSnapshotId",
      showDrift: "never",
      matches: (shown, wanted) => sameId(shown, wanted),
      replace,
      replaceIf: (planned) => Boolean(planned),
    }),
    iops: computed(number, "Operations per second that it is allowed.", { stable: true }),
    throughput: computed(number, "Throughput that it is allowed.", { stable: true }),
    attached_to: computed(nullable(idType), "Instance that it is attached to.", { field: "attachments.0.instanceId" }),
    device_path: computed(nullableString, "Device on that instance.", { field: "attachments.0.device" }),
    status: computed(nullableString, "Status, such as `available` or `in-use`."),
    created_at: createdAt,
  },
  advice: () => ({ resource_in_use: "Detach the volume and delete its snapshots first." }),
  matches: ({ shown }, { snapshot_id }) => !snapshot_id || shown.snapshot_id != null,
  create: (_, { request }) => ({ body: { encrypted: false, ...request.body } }),
  async update({ input, path, send, step, write }) {
    await send(["name", "description", "tags"]);
    const request = { method: "POST", path: `${path}/resize`, body: { newSizeGb: input.size_gb } } as const;
    await step(["size_gb"], () => write(request, ({ shown }) => shown.size_gb === input.size_gb));
  },
});
