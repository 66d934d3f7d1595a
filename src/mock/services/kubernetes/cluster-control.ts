import * as v from "valibot";
import type { Control } from "../../kind/definition";
import { newUuid } from "../../platform/random";
import { assignGiven } from "../../platform/record";
import { optionalText } from "../../platform/refusal";
import { tagMap } from "../../platform/tags";
import { choosePins } from "./addons";
import { volumeSchema } from "./cluster-delete";
import { type Cluster, failureFields } from "./records";
import { maintenanceWindow } from "./schemas";
import { setVersion } from "./upgrade";

const patchSchema = v.object({
  ...failureFields,
  kubernetesVersion: optionalText,
  controlPlaneVersion: optionalText,
  targetKubernetesVersion: v.optional(v.string()),
  upgradeFailure: v.optional(v.string()),
  addons: v.optional(v.array(v.string())),
  versions: v.optional(tagMap),
  maintenanceWindow: v.optional(maintenanceWindow),
  pendingMaintenance: v.optional(v.array(v.object({ kind: v.string(), deadline: v.optional(v.string()) }))),
  kubeconfig: v.optional(v.string()),
  volumes: v.optional(v.array(volumeSchema)),
});

export const clusterControl: Control<Cluster, unknown, v.InferOutput<typeof patchSchema>> = {
  seedDefaults: { name: "seeded", initialNodePool: { flavorId: "k8s.gp1.medium", nodeCount: 1 } },
  hidden: ({ pins, volumes, retainedVolumes }) => ({ versions: Object.fromEntries(pins), volumes, retainedVolumes }),
  patch: {
    body: patchSchema,
    apply(cluster, { kubernetesVersion, addons, versions, volumes, ...plain }, tenant) {
      if (addons || versions) {
        cluster.pins = choosePins(addons ?? [...cluster.pins.keys()], versions, cluster.pins);
        cluster.applied = new Map(cluster.pins);
      }
      if (kubernetesVersion) setVersion(tenant, cluster, kubernetesVersion);
      if (volumes) cluster.volumes = volumes.map((volume) => ({ volumeId: newUuid(tenant.settings), ...volume }));
      assignGiven<Cluster>(cluster, plain);
    },
  },
};
