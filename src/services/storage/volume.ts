import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import {
  allTimeouts,
  bool,
  computed,
  createdAt,
  entity,
  identifier,
  idType,
  NO_CATALOG,
  notEmpty,
  nullable,
  nullableString,
  number,
  offeredZones,
  optional,
  optionalComputed,
  required,
  string,
  wholeNumber,
} from "../../engine";
import { byteSize, planGrowth } from "../managed/shared";
import { verifyRestore } from "./restore";
import { storageTags } from "./tags";
import { offeredTiers } from "./volume-tiers";

const replace = "the platform cannot change that on an existing volume";

export const volume = entity({
  noun: "volume",
  doc: "A block storage volume. Attach it with a `frostmoln_volume_attachment`.",
  notes: `To [restore a snapshot](../guides/restoring.md#a-volume), set \`snapshot_id\`, and give \`size_gb\` at least the snapshot's \`min_volume_size_gb\`. That can be more than the size of the original volume. If the new volume does not show the snapshot as its source, the apply fails and the volume is tainted.

Space is allocated in whole GiB (2^30 bytes), so a volume can be larger than its \`size_gb\`. A resize must ask for more than \`size_bytes\`.`,
  path: "/volumes",
  list: { key: "volumes", filters: { name: "name" } },
  updateMethod: "PATCH",
  tags: storageTags,
  timeouts: allTimeouts("5m"),
  protection: "data",
  loses: "all the data on it",
  attributes: {
    id: identifier("ID of the volume."),
    name: required(string, "Name of the volume.", { check: notEmpty }),
    description: optional(string, "What the volume is for.", { showDrift: "ifSet" }),
    size_gb: required(number, "Size in GB (10^9 bytes). A volume can grow in place, but cannot shrink.", {
      field: "size",
      check: wholeNumber(1),
    }),
    size_bytes: byteSize("Allocated space in bytes.", ["size_gb"]),
    volume_type: optionalComputed(
      nullableString,
      "Storage tier. Use a `key` from the data source `frostmoln_volume_tiers`. If not set, the default tier is used.",
      { replace, references: offeredTiers },
    ),
    zone: optionalComputed(nullableString, "Availability zone. The data source `frostmoln_regions` lists the zones.", {
      field: "availabilityZone",
      replace,
      references: offeredZones,
    }),
    encrypted: optionalComputed(bool, "Whether the volume is encrypted at rest.", {
      absent: false,
      references: NO_CATALOG,
      replace,
      replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
    }),
    snapshot_id: optional(
      idType,
      "Snapshot that the volume is restored from. Removing this argument later keeps the volume.",
      {
        references: "frostmoln_snapshot",
        send: "snapshotId",
        read: "sourceSnapshotId",
        showDrift: "never",
        replace,
        replaceIf: (planned) => Boolean(planned),
      },
    ),
    iops: computed(number, "Limit on I/O operations per second."),
    throughput: computed(number, "Limit on throughput."),
    attached_to: computed(nullable(idType), "ID of the instance that the volume is attached to.", {
      field: "attachments.0.instanceId",
    }),
    device_path: computed(nullableString, "Device on that instance, such as `/dev/vdb`.", {
      field: "attachments.0.device",
    }),
    status: computed(nullableString, "Status, such as `available` or `in-use`."),
    created_at: createdAt,
  },
  advice: () => ({ resource_in_use: "Detach the volume and delete its snapshots first." }),
  matches: ({ shown }, { snapshot_id }) => ({
    snapshot_id: snapshot_id ? sameId(shown.snapshot_id, snapshot_id) : !shown.snapshot_id,
  }),
  plan: (planning) => planGrowth("A volume", "size_gb", planning),
  verify: verifyRestore,
  create: (_, { request }) => ({ body: { encrypted: false, ...request.body } }),
  // The platform drops what it does not understand, and then makes an empty volume.
  async completeCreate({ input: { snapshot_id }, get }) {
    if (!snapshot_id) return;
    const { shown } = await get();
    if (sameId(shown.snapshot_id, snapshot_id)) return;
    throw new ApiError(
      `The platform made the volume, but does not show the snapshot ${snapshot_id} as its source. So the volume does not have the snapshot's data, and is probably empty. Keep the snapshot.`,
      { field: "snapshot_id" },
    );
  },
  // It may hold newer data by now, so this is never a reason to replace it.
  observe({ name, shown }, { snapshot_id }, { warn }) {
    if (!snapshot_id || shown.snapshot_id) return;
    warn(
      `The volume "${name}" was probably not restored from its snapshot`,
      `The platform shows no source for it, so it most likely began empty. Keep the snapshot ${snapshot_id}, and restore it into a new volume to get its data. To keep this volume as it is, remove snapshot_id, which replaces nothing.`,
      "snapshot_id",
    );
  },
  async update({ input, path, send, step, change }) {
    await send(["name", "description", "tags"]);
    const request = { method: "POST", path: `${path}/resize`, body: { newSizeGb: input.size_gb } } as const;
    await step(["size_gb"], () =>
      change({ what: "the new size to show", send: request, isDone: ({ shown }) => shown.size_gb === input.size_gb }),
    );
  },
});
