// A load balancer takes one write at a time, whether to itself or to one of its parts.

import * as v from "valibot";
import type { Api } from "../../api/api";
import type { ApiError } from "../../api/api-error";
import { waitFor } from "../../api/change";
import { path } from "../../api/endpoint";
import type { Limit } from "../../api/poll";
import { textOrEmpty } from "../../api/shapes";

export const balancerPath = (id: string | null) => path`/load-balancers/${id}`;

const Provisioning = v.object({ provisioningStatus: textOrEmpty });

async function isPending(api: Api, id: string): Promise<boolean> {
  const balancer = await api.find(balancerPath(id), Provisioning).catch(() => null);
  return balancer?.provisioningStatus.startsWith("PENDING_") ?? false;
}

/** The refusal may say so itself, which also covers a write that ended just before we look. */
export const isBusy = async (refusal: ApiError, id: string | null, api: Api): Promise<boolean> =>
  id !== null && (refusal.message.includes("PENDING_") || isPending(api, id));

interface NewPart {
  readonly api: Api;
  readonly reply: unknown;
  readonly input: { readonly load_balancer_id: string };
  limit(): Limit;
}

/** A part has no status. So if its create's answer was lost, only the balancer shows when the work has ended. */
export async function awaitLostCreate({ api, reply, input, limit }: NewPart): Promise<void> {
  if (reply) return;
  const read = (bounded: Api) => isPending(bounded, input.load_balancer_id);
  await waitFor(api, limit(), "the load balancer to finish the change", read, (pending) => !pending);
}
