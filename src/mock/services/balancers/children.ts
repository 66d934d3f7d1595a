// What listeners, pools, members and monitors have in common.
import * as v from "valibot";
import type { Call } from "../../http/call";
import type { Stored } from "../../platform/record";
import { conflict, invalid, wholeNumber } from "../../platform/refusal";
import { networkTags, optionalTags, type Tags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import type { Busy } from "../../platform/work";
import { type Balancer, balancers, provisioningStatus } from "./records";
import { settings } from "./settings";

export const protocol = v.picklist(["tcp", "udp", "sctp", "http", "https", "terminated_https"]);
export const portNumber = wholeNumber(1, 65535);

export function checkProtocol(balancer: Balancer, wanted: string): void {
  if (balancer.type === "l4" && !["tcp", "udp", "sctp"].includes(wanted))
    throw invalid("protocol", "an l4 load balancer takes only tcp, udp and sctp");
}

export function refuseWhileBusy({ tenant, request, params: [id] }: Call): void {
  if (request.method === "GET" || settings.of(tenant).lbBusyWrites === "queue") return;
  const balancer = balancers.find(tenant, id ?? "");
  const status = balancer && provisioningStatus(tenant, balancer);
  if (status?.startsWith("PENDING_")) throw conflict(`the load balancer is ${status}, and cannot be changed`);
}

const deleting: Busy = ["deleting"];
const updating: Busy = ["updating"];

export const childKind = {
  mode: "operation",
  tagRules: networkTags,
  guard: refuseWhileBusy,
  delete: { busy: deleting },
} as const;

export const childWire = (child: Stored) => ({
  tags: shownTags(child),
  createdAt: child.createdAt,
  updatedAt: child.updatedAt,
});

export const tagChanges = { tags: optionalTags, clearTags: v.nullish(v.boolean()) };

/** A PUT in which `{}` changes no tag, and only `clearTags` empties the set. */
export function childUpdate<Input extends { tags?: Tags | null; clearTags?: boolean | null }>(
  fields: v.GenericSchema<unknown, Input>,
) {
  const body = v.pipe(
    fields,
    v.check(({ tags, clearTags }) => !(tags && clearTags), "tags and clearTags cannot be sent together"),
    v.transform((input) => {
      const hasTags = Object.keys(input.tags ?? {}).length > 0;
      return { ...input, tags: input.clearTags ? {} : hasTags ? input.tags : undefined };
    }),
  );
  return { method: "PUT", busy: updating, body } as const;
}

export const clearsValues = (tenant: Tenant) => settings.of(tenant).lbClearsValues;
