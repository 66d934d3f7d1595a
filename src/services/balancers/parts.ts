// What listeners, pools, members and health monitors have in common.
import * as v from "valibot";
import type { Api } from "../../api/api";
import type { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  looseTags,
  mustExist,
  number,
  oneOf,
  parentId,
  required,
  string,
  type Update,
  wholeNumber,
} from "../../engine";
import type { BoundSchema } from "../../engine/attributes";
import type { Part } from "../../engine/declaration";
import { wholeBody } from "../../engine/request-body";
import type { Values } from "../../framework";
import { awaitLostCreate, balancerPath, isBusy } from "./busy";

export const fixed = "the platform fixes it at creation";

export const partOfBalancer = {
  version: 1,
  // An update with `"tags": {}` succeeds, and changes nothing.
  tags: { ...looseTags, clearField: "clearTags" },
  timeouts: allTimeouts("5m"),
  lock: "load_balancer_id",
  completeCreate: awaitLostCreate,
  retryable: [
    {
      status: 409,
      when: (refusal: ApiError, known: { load_balancer_id: string | null }, api: Api) =>
        isBusy(refusal, known.load_balancer_id, api),
    },
  ],
} as const;

/** Sends the changes to `names`. An absent key may mean "clear", so those of `resent` that are set go along. */
export function sendWithResent<S, X>(
  { input, path, step, write }: Update<S, X> & { readonly input: Partial<Values> },
  names: readonly Part<S>[],
  resent: BoundSchema,
): Promise<void> {
  return step(names, (changes) => write({ method: "PUT", path, body: { ...wholeBody(resent, input), ...changes } }));
}

export const balancerId = parentId("Load balancer that it belongs to.", fixed, {
  verify: mustExist("load balancer", balancerPath),
});
export const poolId = parentId("Pool that it belongs to.", fixed);

const L4_PROTOCOLS = ["tcp", "udp", "sctp"];

export const protocol = required(
  string,
  "`tcp`, `udp` or `sctp`, and on an `l7` balancer also `http`, `https` or `terminated_https`.",
  { replace: fixed, check: oneOf([...L4_PROTOCOLS, "http", "https", "terminated_https"]) },
);

export const port = (doc: string) => required(number, doc, { replace: fixed, check: wholeNumber(1, 65535) });

const Balancer = v.object({ type: textOrNull, vpcId: textOrNull });

/** Null while the balancer's ID is not known. */
export const findBalancer = async (api: Api, id: unknown) =>
  typeof id === "string" ? api.find(balancerPath(id), Balancer) : null;

export const notOnL4 = <Name extends string>(at: Name, allowed: string) => ({
  summary: `An l4 load balancer would refuse this ${at}`,
  detail: `It takes only ${allowed}. For anything else, use an l7 balancer.`,
  at,
});

export const protocolNotOnL4 = (wanted: unknown) =>
  typeof wanted === "string" && !L4_PROTOCOLS.includes(wanted) ? notOnL4("protocol", "tcp, udp and sctp") : undefined;

/** For a `verify`: objects if the listener or the pool with this ID is not on that balancer. */
export async function verifyPart<Name extends string>(
  api: Api,
  balancer: unknown,
  noun: "listener" | "pool",
  id: unknown,
  at: Name,
) {
  if (typeof balancer !== "string" || typeof id !== "string" || !id) return undefined;
  const problem = await mustExist(noun, (one) => path`/load-balancers/${balancer}/${`${noun}s`}/${one}`)(id, api);
  return problem ? { summary: `The load balancer has no such ${noun}`, detail: problem, at } : undefined;
}
