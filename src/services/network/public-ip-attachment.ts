import * as v from "valibot";
import { textOrNull } from "../../api/shapes";
import { computed, idType, nullable, object, string } from "../../engine";

export const attachmentType = object({
  kind: computed(
    string,
    "What the address is attached to: `none`, `port`, `gateway`, or `unknown` if the platform does not say.",
  ),
  resource_id: computed(nullable(idType), "ID of the port or the gateway."),
  vpc_id: computed(nullable(idType), "ID of the VPC in which the address is used."),
});

export const readAttachment = v.pipe(
  v.object({
    portId: textOrNull,
    attachment: v.nullish(v.object({ kind: textOrNull, resourceId: textOrNull, vpcId: textOrNull })),
  }),
  // Silence is never taken for "none": a gateway's address has no port either.
  v.transform(({ portId, attachment }) => ({
    kind: attachment?.kind ?? (portId && !attachment ? "port" : "unknown"),
    resource_id: attachment ? attachment.resourceId : portId,
    vpc_id: attachment?.vpcId ?? null,
  })),
);

/** Whether something other than an instance, such as a gateway, holds an address of this kind. */
export const isHeld = (kind = "unknown") => !["none", "port", "unknown"].includes(kind);

export const publicIpAdvice = () => ({
  PUBLIC_IP_IN_USE_BY_GATEWAY: "A gateway sends from this address. Give that gateway another, or remove it, first.",
});
