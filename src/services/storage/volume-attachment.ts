import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { pollUntil } from "../../api/poll";
import {
  allTimeouts,
  identifier,
  keyed,
  nullableString,
  optionalComputed,
  parentId,
  slot,
  type Writing,
} from "../../engine";
import { volume } from "./volume";

/** Waits until the volume has left a status. A read that is refused is no reason to doubt a confirmed write. */
async function awaitStatusOtherThan<S>(statuses: readonly string[], id: string | null, { api, limit }: Writing<S>) {
  let status: string | null | undefined;
  await pollUntil(api, limit(), {
    unannounced: true,
    describe: () => `The volume was still ${status}.`,
    async look(bounded) {
      status = (await volume.find(bounded, { id }))?.status;
      return statuses.includes(status ?? "") ? undefined : true;
    },
  }).catch((error: unknown) => {
    if (status !== undefined || api.signal.aborted) throw error;
  });
  if (status === "error") throw new ApiError(`The status of volume ${id} became error.`);
}

const heldBy = (holder: string, volumeId: string) =>
  `The volume ${volumeId} is attached to the instance ${holder}, and a volume serves one instance at a time. Nothing was detached.

If that instance is being replaced, the cause is create_before_destroy on this attachment or on something that depends on it: Terraform then attaches before it detaches. To finish this replacement:
  1. On ${holder}, stop what uses the volume, and unmount it.
  2. Detach the volume outside Terraform, in the portal or with the fm CLI.
  3. Apply again.
Do not destroy the attachment with -target: that also destroys all that depends on it, such as every member of a pool. From then on, replace machines that have a volume one at a time, without create_before_destroy.`;

const firstDevice = slot("first_device_v1", v.string());

const replace = "the volume is detached and attached again";

export const volumeAttachment = keyed({
  noun: "volume attachment",
  doc: "Attaches a volume to an instance.",
  key: ["volume_id", "instance_id"],
  path: "/volumes/{volume_id}",
  list: { path: "/volumes/{volume_id}", key: "attachments", use: "read" },
  createPath: "/volumes/{volume_id}/attach",
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("`{volume_id}/{instance_id}`."),
    volume_id: parentId("frostmoln_volume", "Volume to attach.", replace),
    instance_id: parentId("frostmoln_instance", "Instance to attach the volume to.", replace),
    device_path: optionalComputed(
      nullableString,
      "Device on the instance, such as `/dev/vdb`. If not set, the platform chooses.",
      {
        field: "device",
        replace,
      },
    ),
  },
  // The platform may pick another device than the one asked for.
  matches: () => ({ device_path: true }),
  observe({ shown }, prior, { privateState }) {
    // Only a later move is drift.
    const first = privateState.get(firstDevice) ?? shown.device_path ?? undefined;
    privateState.set(firstDevice, first);
    return shown.device_path === first && prior.device_path ? { device_path: prior.device_path } : {};
  },
  async create({ volume_id, instance_id }, { api }) {
    const holder = (await volume.find(api, { id: volume_id }).catch(() => null))?.shown.attached_to;
    if (holder && !sameId(holder, instance_id)) throw new ApiError(heldBy(holder, volume_id), { field: "volume_id" });
    return {};
  },
  completeCreate: (created) => awaitStatusOtherThan(["available", "attaching"], created.input.volume_id, created),
  async delete(deletion) {
    const { prior, path, find, remove } = deletion;
    // Detach names no instance, so it must not be sent once the volume is on another.
    if (!(await find())) return;
    await remove({ method: "POST", path: `${path}/detach`, body: { force: false } });
    await awaitStatusOtherThan(["detaching"], prior.volume_id, deletion);
  },
});
