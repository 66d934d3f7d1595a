// What clusters and pools share about their statuses.

import type { Api } from "../../api/api";
import type { ApiError } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { computed, nullableString } from "../../engine";
import { statusAt } from "../managed/shared";

export const failureAttributes = {
  status_reason: computed(nullableString, "If `status` is `error`, a code for the cause, such as `QuotaExceeded`."),
  status_message: computed(nullableString, "If `status` is `error`, the cause in words."),
  failed_step: computed(nullableString, "If `status` is `error`, the step that failed."),
};

type Failed = { readonly shown: { readonly [K in keyof typeof failureAttributes]?: string | null } };

export const reasonOf = ({ shown: { status_reason, status_message, failed_step } }: Failed) =>
  [status_reason, status_message, failed_step && `in the step ${failed_step}`].filter(Boolean).join(", ");

export const statusesWith = (ready: string) => ({
  ready: [ready],
  failed: ["error"],
  deleted: ["deleted"],
  reason: reasonOf,
});

export const clusterPath = (id: string | null) => path`/kubernetes-clusters/${id}`;

const isFailedOrGone = (status: string | null) => status === null || ["error", "deleting", "deleted"].includes(status);

export const isClusterFailedOrGone = async (api: Api, id: string | null) =>
  isFailedOrGone(await statusAt(api, clusterPath(id)));

/** Retries a pool's 409 if other work on the cluster explains it. `id` is null for a create. */
export const whileClusterIsBusy = {
  status: 409,
  async when({ facts, message }: ApiError, { cluster_id, id }: Record<"cluster_id" | "id", string | null>, api: Api) {
    const cluster = await statusAt(api, clusterPath(cluster_id));
    if (isFailedOrGone(cluster)) return false;
    if (cluster !== "running" || message.includes("already in progress")) return true;
    // The other work may have ended since the refusal.
    if (facts.code !== "invalid_state") return false;
    return id === null || !isFailedOrGone(await statusAt(api, clusterPath(cluster_id) + path`/node-pools/${id}`));
  },
};
