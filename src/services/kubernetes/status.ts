// What clusters and pools share about their statuses.
import * as v from "valibot";
import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { textOrNull } from "../../api/shapes";
import { computed, nullableString, type Stored } from "../../engine";
import type { RetryableRefusal } from "../../engine/declaration";

export const failureAttributes = {
  status_reason: computed(nullableString, "In the status `error`, a code for the cause, such as `QuotaExceeded`."),
  status_message: computed(nullableString, "In the status `error`, the cause in words."),
  failed_step: computed(nullableString, "In the status `error`, the step that failed."),
};

type Failed = { readonly shown: { readonly [K in keyof typeof failureAttributes]?: string | null } };

export const statusesWith = (ready: string) => ({
  ready: [ready],
  failed: ["error"],
  deleted: ["deleted"],
  reason: ({ shown: { status_reason, status_message, failed_step } }: Failed) =>
    [status_reason, status_message, failed_step && `in the step ${failed_step}`].filter(Boolean).join(", "),
});

export const clusterPath = (id: string | null) => path`/kubernetes-clusters/${id}`;

const Status = v.object({ status: textOrNull });
/** Null if it is not found. */
export const statusAt = async (api: Api, at: string) => (await api.find(at, Status))?.status ?? null;
const isPastHelp = (status: string | null) => status === null || ["error", "deleting", "deleted"].includes(status);

export const isClusterPastHelp = async (api: Api, id: string | null) =>
  isPastHelp(await statusAt(api, clusterPath(id)));

/** Whether other work on the cluster explains a 409, so that it will pass. `poolId` is null for a create. */
export function whileClusterIsBusy<S>(
  idsOf: (known: Stored<S>) => [cluster: string | null, pool: string | null],
): RetryableRefusal<S> {
  return {
    status: 409,
    async when({ facts, message }, known, api) {
      const [clusterId, poolId] = idsOf(known);
      const cluster = await statusAt(api, clusterPath(clusterId));
      if (isPastHelp(cluster)) return false;
      if (cluster !== "running" || message.includes("already in progress")) return true;
      // The other work may have ended since the refusal.
      if (facts.code !== "invalid_state") return false;
      return poolId === null || !isPastHelp(await statusAt(api, clusterPath(clusterId) + path`/node-pools/${poolId}`));
    },
  };
}
