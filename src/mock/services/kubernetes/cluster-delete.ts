import { hash } from "node:crypto";
import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { deleteWork } from "../../kind/writes";
import { invalid, Refusal, wholeNumber, wrongState } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { shownStatus } from "../../platform/wire";
import { type Cluster, type ClusterVolume, clusters } from "./records";
import { settings } from "./settings";

/** A volume as a control route gives it. */
export const volumeSchema = v.object({
  name: v.optional(v.string(), "pvc-data"),
  sizeGb: v.optional(wholeNumber(1, 100_000), 10),
  pvcNamespace: v.optional(v.string(), "default"),
  pvcName: v.optional(v.string(), "data"),
  reclaimPolicy: v.optional(v.picklist(["Delete", "Retain", "Unknown"]), "Retain"),
});

const needsDecision = (volume: ClusterVolume) => volume.reclaimPolicy !== "Delete";

const volumeReport = ({ volumes, createdAt }: Cluster, { spell }: Call) => ({
  volumes: volumes.map((volume) => ({
    ...volume,
    volumeId: spell("vol", volume.volumeId),
    disposition: needsDecision(volume) ? "ask" : "delete",
  })),
  retainedSetToken: hash("sha256", JSON.stringify(volumes.filter(needsDecision))),
  reportedAt: volumes.length > 0 ? createdAt : null,
});

function checkVolumes(cluster: Cluster, call: Call): void {
  const { retainedVolumes, retainedSetToken } = call.query;
  if (retainedVolumes && !["keep", "delete"].includes(retainedVolumes)) {
    throw invalid("retainedVolumes", "must be keep or delete");
  }
  const report = volumeReport(cluster, call);
  if (cluster.volumes.some(needsDecision) && (!retainedVolumes || retainedSetToken !== report.retainedSetToken)) {
    const message = "say whether the cluster's retained volumes are kept or deleted";
    throw new Refusal(409, "retained_volumes_decision_required", message, { siblings: { details: report } });
  }
  const count = cluster.volumes.filter((volume) => retainedVolumes === "delete" || !needsDecision(volume)).length;
  const limit = settings.of(call.tenant).kubernetesVolumeLimit;
  if (count > limit) {
    const siblings = { details: { count, limit } };
    throw new Refusal(409, "too_many_cluster_volumes", "too many volumes would be deleted", { siblings });
  }
}

export const deleteRoutes: Routes = {
  "GET /kubernetes-clusters/:id/persistent-volumes": (call) => json(volumeReport(target(clusters, call), call)),
  "DELETE /kubernetes-clusters/:id": (call) => {
    const cluster = target(clusters, call);
    const status = shownStatus(cluster);
    if (status === "deleted") throw wrongState("the cluster is deleted");
    if (status === "deleting") throw new Refusal(409, "delete_in_progress", "the cluster is being deleted");
    checkVolumes(cluster, call);
    cluster.retainedVolumes = call.query.retainedVolumes;
    const work = deleteWork(clusters, { busy: ["deleting"], softStatus: "deleted" }, cluster, call);
    return write(call, work, { mode: "status" });
  },
};
