import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  bool,
  computed,
  createdAt,
  entity,
  hasId,
  identifier,
  idType,
  lookupOf,
  looseTags,
  nullableString,
  type ObjectHandle,
  optional,
  string,
} from "../../engine";
import { instancePorts, requirePorts } from "../compute/shared";
import { attachmentType, isHeld, publicIpAdvice, readAttachment } from "./public-ip-attachment";

const changesWith = ["instance_id"] as const;

/** With null, it removes whatever binding the address has, so the caller must have looked first. */
async function bindTo<S>(portId: string | null, { path, change, waitFor }: ObjectHandle<S, { portId: string | null }>) {
  const request = portId ? { path: `${path}/associate`, body: { portId } } : { path: `${path}/disassociate` };
  const isDone = ({ extra }: { extra: { portId: string | null } }) =>
    portId ? sameId(extra.portId, portId) : !extra.portId;
  await change({ what: "the change to show", send: { method: "POST", ...request }, isDone });
  // State takes the attachment from the next read, which must not be an old one. If reads fail, that one warns.
  await waitFor("the change to show", isDone).catch(() => {});
}

export const publicIp = entity({
  noun: "public IP",
  doc: "A public IP address. No edit replaces it. Destroying it releases the address, which you cannot get back.",
  path: "/public-ips",
  list: { key: "publicIps", filters: { address: "publicIpAddress" } },
  extra: v.object({ portId: textOrNull }),
  nameAttribute: "address",
  tags: looseTags,
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("ID of the public IP."),
    instance_id: optional(
      idType,
      "Instance to attach the address to. Use this or a `frostmoln_public_ip_association`, not both.",
      { field: false, references: "frostmoln_instance" },
    ),
    acknowledge_address_loss: optional(
      bool,
      "Set to `true`, and apply, before you destroy an address that a gateway uses.",
      { local: true },
    ),
    address: computed(string, "The public address.", { field: "publicIpAddress" }),
    private_ip: computed(nullableString, "Private address that traffic is forwarded to.", {
      field: "fixedIpAddress",
      changesWith,
    }),
    attachment: computed(attachmentType, "What the address is attached to.", { read: readAttachment, changesWith }),
    status: computed(nullableString, "Status, such as `available` or `in_use`.", { changesWith }),
    created_at: createdAt,
  },
  advice: publicIpAdvice,
  observe: ({ extra }) => (extra.portId ? {} : { instance_id: null }),
  matches: ({ shown, extra }, { instance_id }) => !isHeld(shown.attachment?.kind) && (!extra.portId || !!instance_id),

  // The platform cannot catch this: Terraform removes the gateway first, and the address then looks idle.
  planDestroy({ address, attachment, acknowledge_address_loss }, { refuse }) {
    if (acknowledge_address_loss || !isHeld(attachment?.kind)) return;
    refuse({
      summary: `Releasing ${address} gives it up for good`,
      detail: `A ${attachment?.kind} holds it, so others may have it on their allow-lists. It is not released until acknowledge_address_loss = true is in state. Set that, apply, and then destroy it.`,
    });
  },
  async completeCreate(created) {
    const { instance_id } = created.input;
    if (instance_id) await bindTo((await requirePorts(created.api, instance_id))[0], created);
  },
  async update(update) {
    const { api, input, prior } = update;
    await update.step(["instance_id"], async () => {
      // Looked up first, so that a wrong ID does not cost the old attachment.
      const targets = input.instance_id ? await requirePorts(api, input.instance_id) : undefined;
      const { portId } = (await update.get()).extra;
      if (targets && hasId(targets, portId)) return;
      if (portId && !hasId(await instancePorts(api, prior.instance_id), portId)) {
        const foreign = `${prior.address} is attached to the port ${portId}, which this resource did not attach it to.`;
        if (targets) throw new ApiError(`${foreign} Detach it there first.`, { field: "instance_id" });
        return update.warn("The public IP stays attached", foreign, "instance_id");
      }
      if (portId) await bindTo(null, update);
      update.save({ instance_id: null });
      if (targets) await bindTo(targets[0], update);
    });
    await update.send(["tags"]);
  },
});

export const publicIpLookup = lookupOf(publicIp, {
  doc: "An existing public IP, by its ID or its address.",
  by: ["id", "address"],
});
