import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { collection } from "../../api/collection";
import { someText, tags, text, textOrNull } from "../../api/shapes";
import { idType } from "../../engine/ids";
import { computed, nullable, object, string } from "../../framework";
import { instances, portsOf } from "../compute/instances";

const PublicIp = v.pipe(
  v.object({
    id: someText,
    publicIpAddress: text,
    portId: textOrNull,
    fixedIpAddress: textOrNull,
    attachment: v.nullish(v.object({ kind: textOrNull, resourceId: textOrNull, vpcId: textOrNull })),
    status: textOrNull,
    createdAt: textOrNull,
    tags,
  }),
  v.transform((address) => ({ ...address, name: address.publicIpAddress })),
);
export type PublicIp = v.InferOutput<typeof PublicIp>;

export const publicIps = collection({ path: "/public-ips", key: "publicIps", item: PublicIp });

export const attachmentType = object({
  kind: computed(string, "`none`, `port`, `gateway`, or `unknown` if the platform does not say."),
  resource_id: computed(nullable(idType), "ID of the port or the gateway."),
  vpc_id: computed(nullable(idType), "VPC that it serves."),
});

export const publicIpFacts = ({
  publicIpAddress,
  portId,
  fixedIpAddress,
  attachment,
  status,
  createdAt,
}: PublicIp) => ({
  address: publicIpAddress,
  private_ip: fixedIpAddress,
  // Silence is never taken for "none": a gateway's address has no port either.
  attachment: {
    kind: attachment?.kind ?? (portId && !attachment ? "port" : "unknown"),
    resource_id: attachment ? attachment.resourceId : portId,
    vpc_id: attachment?.vpcId ?? null,
  },
  status,
  created_at: createdAt,
});

/** Whether something other than an instance, such as a gateway, holds an address of this kind. */
export const isHeld = (kind = "unknown") => !["none", "port", "unknown"].includes(kind);

/** None if the instance is gone. */
export async function instancePorts(api: Api, instanceId: string | null): Promise<string[]> {
  const instance = instanceId ? await instances.find(api, instanceId) : null;
  return instance ? portsOf(instance) : [];
}

export async function requirePorts(api: Api, instanceId: string): Promise<[string, ...string[]]> {
  const [first, ...others] = portsOf(await api.get(instances.pathOf(instanceId), instances.item));
  if (!first)
    throw new ApiError(`The instance ${instanceId} has no port to attach an address to.`, { field: "instanceId" });
  return [first, ...others];
}

export const associateRequest = (id: string, portId: string) =>
  ({ method: "POST", path: `${publicIps.pathOf(id)}/associate`, body: { portId } }) as const;

/** It removes whatever binding the address has, so the caller must have looked first. */
export const disassociateRequest = (id: string) =>
  ({ method: "POST", path: `${publicIps.pathOf(id)}/disassociate` }) as const;

export const publicIpAdvice = () => ({
  PUBLIC_IP_IN_USE_BY_GATEWAY: "A gateway sends from this address. Give that gateway another, or remove it, first.",
});
