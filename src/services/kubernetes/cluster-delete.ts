import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError } from "../../api/api-error";
import { numberOrZero, textOrEmpty } from "../../api/shapes";
import { type Deletion, isRefusal } from "../../engine";
import { type Cluster, clusters, type Upgrade } from "./cluster-attributes";

const Volume = v.object({
  volumeId: textOrEmpty,
  sizeGb: numberOrZero,
  pvcNamespace: textOrEmpty,
  pvcName: textOrEmpty,
  reclaimPolicy: textOrEmpty,
  disposition: textOrEmpty,
});
// `volumes` must be there: an answer that does not list them cannot show that there are none.
const Report = v.object({ volumes: v.nullable(v.array(Volume), []), retainedSetToken: textOrEmpty });

export const readVolumes = (api: Api, clusterPath: string) => api.get(`${clusterPath}/persistent-volumes`, Report);

const describe = (volumes: readonly v.InferOutput<typeof Volume>[]) =>
  volumes
    .map((one) => `  ${one.volumeId}  ${one.pvcNamespace}/${one.pvcName}, ${one.sizeGb} GB, ${one.reclaimPolicy}`)
    .join("\n");

export async function deleteCluster(deletion: Deletion<Cluster, Upgrade>): Promise<void> {
  const { api, id, path, prior, remove, awaitGone, warn } = deletion;
  const found = await clusters.find(api, { id });
  if (!found) return;
  if (found.status === "deleting") return awaitGone();

  const { volumes, retainedSetToken } = await readVolumes(api, path).catch((error: unknown) => {
    throw error instanceof ApiError ? error.with("Its volumes could not be listed, so nothing was deleted.") : error;
  });
  const retained = volumes.filter(({ disposition }) => disposition !== "delete");
  const retainedVolumes = prior.retained_volumes_on_destroy;
  if (retained.length > 0 && !retainedVolumes) {
    throw new ApiError(
      `Nothing was deleted, since these volumes are not meant to go with the cluster:\n${describe(retained)}\n\nSet retained_volumes_on_destroy to "keep" or "delete", and apply that change by itself. Then try again.`,
    );
  }
  try {
    await remove(retained.length > 0 && retainedVolumes ? { query: { retainedVolumes, retainedSetToken } } : {});
  } catch (error) {
    if (!isRefusal(error, { code: "delete_in_progress" })) throw error;
    return awaitGone();
  }
  if (retained.length === 0 || retainedVolumes !== "keep") return;
  warn(
    `The cluster "${prior.name}" left volumes behind`,
    `They are ordinary volumes now, and are billed:\n${describe(retained)}`,
  );
}
