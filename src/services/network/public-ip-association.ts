import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import { remove } from "../../engine/delete";
import { checkId, hasId, identifier, idType } from "../../engine/ids";
import { objectResource } from "../../engine/object-resource";
import { allTimeouts } from "../../engine/timeouts";
import { nullable, optionalComputed, required } from "../../framework";
import {
  associateRequest,
  disassociateRequest,
  instancePorts,
  isHeld,
  publicIpAdvice,
  publicIpFacts,
  publicIps,
  requirePorts,
} from "./public-ips";

type Pair = { readonly public_ip_id: string | null; readonly instance_id: string | null };

const idFor = ({ public_ip_id, instance_id }: Pair) => `${public_ip_id}/${instance_id}`;

const store = (pair: Pair) => ({
  path: publicIps.pathOf(pair.public_ip_id ?? ""),
  async find(api: Api) {
    const portId = (await publicIps.find(api, pair.public_ip_id ?? ""))?.portId;
    return portId && hasId(await instancePorts(api, pair.instance_id), portId) ? { id: idFor(pair), portId } : null;
  },
});

const replace = "the address is detached and attached again";

export const publicIpAssociation = objectResource({
  noun: "public IP association",
  doc: "Attaches an existing public IP to an instance. It never allocates or releases an address, and cannot be used with `create_before_destroy`.",
  attributes: {
    id: identifier("`{public_ip_id}/{instance_id}`."),
    public_ip_id: required(idType, "The public IP. Leave its own `instance_id` out.", { replace, check: checkId }),
    instance_id: required(idType, "Instance to attach it to.", { replace, check: checkId }),
    port_id: optionalComputed(nullable(idType), "Port of the instance. Left out, its first.", { replace }),
  },
  identity: ["public_ip_id", "instance_id"],
  timeouts: allTimeouts("5m"),
  advice: publicIpAdvice,
  idFor,
  store,
  observe: ({ portId }) => ({ port_id: portId }),

  async create({ public_ip_id, instance_id, port_id }, _, { api, warn }) {
    const ports = await requirePorts(api, instance_id);
    if (port_id && !hasId(ports, port_id)) {
      throw new ApiError(`${port_id} is not a port of the instance. It has: ${ports.join(", ")}.`, { field: "portId" });
    }
    const target = port_id || ports[0];
    const { portId, publicIpAddress } = await api.get(publicIps.pathOf(public_ip_id), publicIps.item);
    if (portId === null) return associateRequest(public_ip_id, target);
    if (!sameId(portId, target)) {
      const message = `${publicIpAddress} is attached to another port, ${portId}. Detach it there first.`;
      throw new ApiError(message, { field: "publicIpId" });
    }
    warn(
      "The public IP was attached already",
      `${publicIpAddress} is now managed here, and destroying this detaches it.`,
    );
    return null;
  },
  matches: ({ portId }, { port_id }) => !port_id || sameId(portId, port_id),

  async delete(id, prior, writing) {
    const address = await publicIps.find(writing.api, prior.public_ip_id ?? "");
    if (!address) return;
    const { portId, publicIpAddress } = address;
    const { kind } = publicIpFacts(address).attachment;
    const ours = prior.port_id ? [prior.port_id] : await instancePorts(writing.api, prior.instance_id);
    if (hasId(ours, portId)) return remove(store(prior), id, writing, disassociateRequest(address.id));
    if (portId || isHeld(kind)) {
      writing.warn(
        "The public IP was left as it is",
        `${publicIpAddress} now serves ${portId ? `the port ${portId}` : `a ${kind}`}.`,
      );
    }
  },
});
