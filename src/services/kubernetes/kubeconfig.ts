// The kubeconfig as the cluster resource stores it.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, isGone } from "../../api/api-error";
import { textOrNull } from "../../api/shapes";
import { type Planning, type Reading, type Stored, slot, UNKNOWN, type Update } from "../../engine";
import type { Cluster, Upgrade } from "./cluster-attributes";
import { clusterPath } from "./status";

const Reply = v.object({ endpoint: textOrNull, kubeconfig: textOrNull });

export async function fetchKubeconfig(api: Api, clusterId: string) {
  const { endpoint, kubeconfig } = await api.get(`${clusterPath(clusterId)}/kubeconfig`, Reply);
  if (!kubeconfig) throw new ApiError("The platform answered with an empty kubeconfig. Try again.");
  return { endpoint, kubeconfig };
}

/** Undefined, with a warning, if it cannot be had. `isExpected` tells the failures that need none. */
export async function tryKubeconfig(id: string, { api, warn }: Reading<Cluster>, isExpected = (_: ApiError) => false) {
  try {
    return (await fetchKubeconfig(api, id)).kubeconfig;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const detail = `${error.message}\n\nkubeconfig stays as it is in state, and the next plan tries again.`;
    if (!isExpected(error)) warn(`The kubeconfig of the cluster ${id} could not be fetched`, detail, "kubeconfig");
    return undefined;
  }
}

/** An import does not see the configuration, so it leaves the kubeconfig to the first apply, which does. */
const undecided = slot("kubeconfig_undecided_v1", v.literal(true));

export async function refreshKubeconfig({ id, store_kubeconfig }: Stored<Cluster>, reading: Reading<Cluster>) {
  if (reading.importing) reading.privateState.set(undecided, true);
  if (!id || store_kubeconfig === false || reading.privateState.get(undecided)) return null;
  // The platform answers 409 until the cluster runs.
  return tryKubeconfig(id, reading, (error) => error.facts.status === 409 || isGone(error));
}

export function planKubeconfig({ planned, set, privateState }: Planning<Cluster>): void {
  if (planned.store_kubeconfig === false) set({ kubeconfig: null });
  else if (privateState.get(undecided)) set({ kubeconfig: UNKNOWN });
}

export async function updateKubeconfig(update: Update<Cluster, Upgrade>): Promise<void> {
  const { id, input, changed, save, privateState } = update;
  const { store_kubeconfig } = input;
  privateState.set(undecided, undefined);
  if (!store_kubeconfig) save({ store_kubeconfig, kubeconfig: null });
  else if (changed("kubeconfig")) save({ store_kubeconfig, kubeconfig: await tryKubeconfig(id, update) });
}
