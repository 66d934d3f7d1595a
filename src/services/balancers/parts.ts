// What listeners, pools, members and health monitors have in common.
import * as v from "valibot";
import type { Api } from "../../api/api";
import type { ApiError } from "../../api/api-error";
import { textOrNull } from "../../api/shapes";
import { allTimeouts, looseTags, number, oneOf, parentId, required, string, wholeNumber } from "../../engine";
import { awaitLostCreate, balancerPath, isBusy } from "./busy";

export const fixed = "the platform cannot change that after creation";

export const partOfBalancer = {
  // An update with `"tags": {}` succeeds, and changes nothing.
  tags: { ...looseTags, clearField: "clearTags" },
  timeouts: allTimeouts("5m"),
  lock: "load_balancer_id",
  completeCreate: awaitLostCreate,
  retries: [
    {
      status: 409,
      when: (refusal: ApiError, known: { load_balancer_id: string | null }, api: Api) =>
        isBusy(refusal, known.load_balancer_id, api),
    },
  ],
} as const;

export const balancerId = parentId("frostmoln_load_balancer", "Load balancer that it belongs to.", fixed);
export const poolId = parentId("frostmoln_lb_pool", "Pool that it belongs to.", fixed);

const L4_PROTOCOLS = ["tcp", "udp", "sctp"];

export const protocol = required(
  string,
  "Protocol: `tcp`, `udp` or `sctp`, and on an `l7` balancer also `http`, `https` or `terminated_https`.",
  { replace: fixed, check: oneOf([...L4_PROTOCOLS, "http", "https", "terminated_https"]) },
);

export const port = (doc: string) => required(number, doc, { replace: fixed, check: wholeNumber(1, 65535) });

export const Network = v.object({ vpcId: textOrNull, cidrBlock: textOrNull });
const Balancer = v.object({ type: textOrNull, vpcId: textOrNull });

/** Null while the balancer's ID is not known. */
export const findBalancer = async (api: Api, id: string | undefined) =>
  id ? api.find(balancerPath(id), Balancer) : null;

export const isL4 = async (api: Api, id: string | undefined) => (await findBalancer(api, id))?.type === "l4";

export const notOnL4 = (allowed: string) =>
  `An l4 load balancer takes only ${allowed}. For anything else, use an l7 balancer.`;

export const protocolNotOnL4 = (wanted: string | undefined) =>
  wanted && !L4_PROTOCOLS.includes(wanted) && notOnL4("tcp, udp and sctp");
