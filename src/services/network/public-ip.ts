import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { perform } from "../../api/operations";
import { remove } from "../../engine/delete";
import { hasId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import type { Writing } from "../../engine/object-type";
import { networkTags } from "../../engine/tag-families";
import { allTimeouts } from "../../engine/timeouts";
import { bool, computed, Failure, nullable, optional, type Stored, string } from "../../framework";
import {
  associateRequest,
  attachmentType,
  disassociateRequest,
  instancePorts,
  isHeld,
  publicIpAdvice,
  publicIpFacts,
  publicIps,
  requirePorts,
} from "./public-ips";

const changesWith = ["instance_id"];

export const publicIpAttributes = {
  id: identifier("ID of the public IP."),
  instance_id: optional(idType, "Instance to attach it to. Use this or a `frostmoln_public_ip_association`, not both."),
  acknowledge_address_loss: optional(
    bool,
    "Must have been applied as `true` to release an address that a gateway holds.",
    {
      local: true,
    },
  ),
  address: computed(string, "The public address.", { stable: true }),
  private_ip: computed(nullable(string), "Private address that it leads to.", { changesWith }),
  attachment: computed(attachmentType, "What holds the address.", { changesWith }),
  status: computed(nullable(string), "Status, such as `available` or `in_use`.", { changesWith }),
  created_at: computed(nullable(string), "Time of creation.", { stable: true }),
};
type Attributes = typeof publicIpAttributes;

/** The platform cannot catch this: Terraform removes the gateway first, and the address then looks idle. */
function refusalToRelease({ address, attachment, acknowledge_address_loss }: Stored<Attributes>) {
  if (acknowledge_address_loss || !isHeld(attachment?.kind)) return undefined;
  return [
    `Releasing ${address} gives it up for good`,
    `A ${attachment?.kind} holds it, so others may have it on their allow-lists. It is not released until acknowledge_address_loss = true is in state. Set that, apply, and then destroy it.`,
  ] as const;
}

const portOf = async (api: Api, id: string) => (await api.get(publicIps.pathOf(id), publicIps.item)).portId;

function associate(id: string, portId: string, { api, limit }: Writing<Attributes>): Promise<void> {
  return perform(api, associateRequest(id, portId), limit(), async (bounded) =>
    sameId(await portOf(bounded, id), portId),
  );
}

export const publicIp = objectResource({
  noun: "public IP",
  doc: "A public address. No edit replaces it, and destroying it gives the address up for good.",
  attributes: publicIpAttributes,
  tags: networkTags,
  timeouts: allTimeouts("5m"),
  listed: publicIps,
  store: () => publicIps,
  advice: publicIpAdvice,
  observe: (found) => ({ ...publicIpFacts(found), instance_id: found.portId ? undefined : null }),

  create: (_, tags) => ({ body: { tags } }),
  matches: () => true,
  // An address has no name, so a new one may as well be somebody else's.
  neverAdopt: true,
  async completeCreate(id, { instance_id }, _, writing) {
    if (instance_id) await associate(id, (await requirePorts(writing.api, instance_id))[0], writing);
  },

  async update({ id, input, prior, step, save }, writing) {
    const { api, limit, warn } = writing;
    await step(["instance_id"], async () => {
      // Looked up first, so that a wrong ID does not cost the old attachment.
      const targets = input.instance_id ? await requirePorts(api, input.instance_id) : undefined;
      const port = await portOf(api, id);
      if (targets && hasId(targets, port)) return;
      if (port && !hasId(await instancePorts(api, prior.instance_id), port)) {
        const foreign = `${prior.address} is attached to the port ${port}, which this resource did not attach it to.`;
        if (targets) throw new ApiError(`${foreign} Detach it there first.`, { field: "instanceId" });
        return warn("The public IP stays attached", foreign, "instance_id");
      }
      if (port) await perform(api, disassociateRequest(id), limit(), async (bounded) => !(await portOf(bounded, id)));
      save({ instance_id: null });
      if (targets) await associate(id, targets[0], writing);
    });
    await step(["tags"], (tags) => api.send({ method: "PUT", path: publicIps.pathOf(id), body: { tags } }));
  },

  planDestroy(prior, { warn }) {
    const refusal = refusalToRelease(prior);
    if (refusal) warn(...refusal);
  },
  delete(id, prior, writing) {
    const refusal = refusalToRelease(prior);
    if (refusal) throw new Failure(...refusal);
    return remove(publicIps, id, writing);
  },
});
