import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { pollUntil } from "../../api/poll";
import { remove } from "../../engine/delete";
import { checkId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import type { Writing } from "../../engine/object-type";
import { allTimeouts } from "../../engine/timeouts";
import { nullable, optionalComputed, required, slot, string } from "../../framework";
import { volumes } from "./volumes";

type Pair = { readonly volume_id: string | null; readonly instance_id: string | null };

const idFor = ({ volume_id, instance_id }: Pair) => `${volume_id}/${instance_id}`;

const store = (pair: Pair) => ({
  path: volumes.pathOf(pair.volume_id ?? ""),
  async find(api: Api) {
    const volume = await volumes.find(api, pair.volume_id ?? "");
    const attachment = volume?.attachments.find(({ instanceId }) => sameId(instanceId, pair.instance_id));
    return attachment ? { id: idFor(pair), device: attachment.device } : null;
  },
});

/** The platform may answer before the work is done, and without an operation to follow. */
async function awaitAttached({ volume_id }: Pair, { api, limit }: Pick<Writing<unknown>, "api" | "limit">) {
  // A look that fails is no reason to doubt a write that the platform has confirmed.
  let status = (await volumes.find(api, volume_id ?? "").catch(() => null))?.status;
  if (status !== "attaching" && status !== "error") return;
  await pollUntil(api, limit(), {
    describe: () => `The volume was still ${status}.`,
    async look(bounded) {
      status = (await volumes.find(bounded, volume_id ?? ""))?.status;
      if (status === "error") throw new ApiError(`The status of volume ${volume_id} became error.`);
      return status === "attaching" ? undefined : true;
    },
  });
}

const firstDevice = slot("first_device_v1", v.string());

const replace = "the volume is detached and attached again";

export const volumeAttachment = objectResource({
  noun: "volume attachment",
  doc: "Attaches a volume to an instance.",
  attributes: {
    id: identifier("`{volume_id}/{instance_id}`."),
    volume_id: required(idType, "The volume.", { replace, check: checkId }),
    instance_id: required(idType, "Instance to attach it to.", { replace, check: checkId }),
    device_path: optionalComputed(
      nullable(string),
      "Device on the instance, such as `/dev/vdb`. Left out, the platform chooses.",
      {
        replace,
      },
    ),
  },
  identity: ["volume_id", "instance_id"],
  timeouts: allTimeouts("5m"),
  idFor,
  store,
  observe({ device }, prior, { privateState }) {
    // The platform may pick another device than the one asked for. Only a later move is drift.
    const first = privateState.get(firstDevice) ?? device ?? undefined;
    privateState.set(firstDevice, first);
    return { device_path: (device === first && prior.device_path) || device };
  },

  create: (input) => ({
    path: `${store(input).path}/attach`,
    body: { instanceId: input.instance_id, device: input.device_path || undefined },
  }),
  matches: () => true,
  completeCreate: (_, input, __, writing) => awaitAttached(input, writing),

  async delete(id, prior, writing) {
    const attachment = store(prior);
    // Detach names no instance, so it must not be sent once the volume is on another.
    if (!(await attachment.find(writing.api))) return;
    await remove(attachment, id, writing, {
      method: "POST",
      path: `${attachment.path}/detach`,
      body: { force: false },
    });
  },
});
