import { ApiError } from "../../api/api-error";
import { sameId } from "../../api/ids";
import {
  allTimeouts,
  checkWith,
  hasId,
  identifier,
  idType,
  keyed,
  nullable,
  optionalComputed,
  parentId,
} from "../../engine";
import { instancePorts, requirePorts } from "../compute/shared";
import { publicIp } from "./public-ip";
import { isHeld, publicIpAdvice } from "./public-ip-attachment";

const replace = "the address is detached and attached again";

const problemWithPort = (id: string | null, ports: readonly string[]) =>
  id && !hasId(ports, id) && `${id} is not a port of the instance. It has: ${ports.join(", ")}.`;

export const publicIpAssociation = keyed({
  noun: "public IP association",
  doc: "Attaches an existing public IP to an instance. It never allocates or releases an address. It cannot be used with `create_before_destroy`.",
  key: ["public_ip_id", "instance_id"],
  path: "/public-ips/{public_ip_id}",
  createPath: "/public-ips/{public_ip_id}/associate",
  timeouts: allTimeouts("5m"),
  attributes: {
    id: identifier("`{public_ip_id}/{instance_id}`."),
    public_ip_id: parentId(
      "frostmoln_public_ip",
      "Public IP to attach. Do not also set `instance_id` on that resource.",
      replace,
    ),
    instance_id: parentId("frostmoln_instance", "Instance to attach the address to.", replace, { field: false }),
    port_id: optionalComputed(
      nullable(idType),
      "ID of the instance's network port to attach it to. Defaults to the first port.",
      { replace },
    ),
  },
  advice: publicIpAdvice,

  async plan({ config: { instance_id, port_id }, action, ask, refuse }) {
    if (action() !== "replace" || typeof instance_id !== "string" || typeof port_id !== "string") return;
    const detail = await ask(async (api) => problemWithPort(port_id, await instancePorts(api, instance_id)));
    if (detail) refuse({ summary: "The platform would refuse port_id", detail, at: "port_id" });
  },
  async find({ api, known, parse }) {
    const portId = (await publicIp.find(api, { id: known.public_ip_id }))?.extra.portId;
    return portId && hasId(await instancePorts(api, known.instance_id), portId) ? parse({ portId }) : null;
  },
  async create({ public_ip_id, instance_id, port_id }, { api, warn }) {
    const ports = await requirePorts(api, instance_id);
    const problem = problemWithPort(port_id, ports);
    if (problem) throw new ApiError(problem, { field: "port_id" });
    const target = port_id || ports[0];
    const { name, extra } = await publicIp.get(api, { id: public_ip_id });
    if (extra.portId === null) return { body: { portId: target } };
    if (!sameId(extra.portId, target)) {
      const message = `${name} is attached to another port, ${extra.portId}. Detach it there first.`;
      throw new ApiError(message, { field: "public_ip_id" });
    }
    warn("The public IP was attached already", `${name} is now managed here, and destroying this detaches it.`);
    return null;
  },
  async delete({ api, prior, path, remove, warn }) {
    const address = await publicIp.find(api, { id: prior.public_ip_id });
    if (!address) return;
    const { portId } = address.extra;
    const kind = address.shown.attachment?.kind;
    const ours = prior.port_id ? [prior.port_id] : await instancePorts(api, prior.instance_id);
    // The request removes whatever binding the address has.
    if (hasId(ours, portId)) return remove({ method: "POST", path: `${path}/disassociate` });
    if (portId || isHeld(kind)) {
      warn(
        "The public IP was left as it is",
        `${address.name} now serves ${portId ? `the port ${portId}` : `a ${kind}`}.`,
      );
    }
  },
});

checkWith(publicIpAssociation, {
  reads: ["frostmoln_public_ip"],
  async read(api, objectsOf) {
    for await (const { id } of objectsOf("frostmoln_instance")) {
      if ((await instancePorts(api, String(id))).length > 0) return true;
    }
    return false;
  },
});
