import type * as v from "valibot";
import type { Wire } from "../../http/call";
import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { optionalText } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import type { Port } from "../network/shared";
import { upgradesFrom } from "./catalog";
import type { MaintenanceWindow, Taint } from "./schemas";

export const failureFields = { statusReason: optionalText, statusMessage: optionalText, failedStep: optionalText };
type Failure = Partial<v.InferOutput<v.ObjectSchema<typeof failureFields, undefined>>>;

export interface ClusterVolume {
  volumeId: string;
  name: string;
  sizeGb: number;
  pvcNamespace: string;
  pvcName: string;
  reclaimPolicy: string;
}

export interface Cluster extends Stored, Failure {
  /** Set from outside, in place of the one that the mock makes up. */
  kubeconfig?: string;
  vpcId: string;
  subnetId: string;
  port: Port;
  publicIp?: string;
  kubernetesVersion: string;
  controlPlaneVersion: string;
  targetKubernetesVersion?: string;
  upgradeFailure?: string;
  controlPlaneTier: string;
  haEnabled: boolean;
  region: string;
  /** The selected addons, each with its version. */
  pins: Map<string, string>;
  /** What runs in the cluster, which follows `pins`. */
  applied: Map<string, string>;
  maintenanceWindow: MaintenanceWindow;
  pendingMaintenance: { kind: string; deadline?: string }[];
  volumes: ClusterVolume[];
  /** What the delete said about the retained volumes. */
  retainedVolumes?: string;
}

export interface Pool extends Stored, Failure {
  parent: Cluster;
  flavorId: string;
  nodeCount: number;
  labels: Record<string, string>;
  taints: Taint[];
  isInitial: boolean;
  kubernetesVersion: string;
}

export const clusters = store<Cluster>({ noun: "Kubernetes cluster", prefix: "k8s" });
export const pools = store<Pool>({ noun: "node pool", prefix: "np", parent: clusters });

export function clusterStatus(tenant: Tenant, cluster: Cluster): string {
  const status = shownStatus(cluster);
  return status === "running" && pools.all(tenant, cluster).some((pool) => pool.busy === "scaling")
    ? "scaling"
    : status;
}

export const endpointOf = (cluster: Cluster) => `https://${cluster.publicIp ?? cluster.port.address}:6443`;

function failureOf(record: Stored & Failure, step: string): Failure {
  if (shownStatus(record) !== "error") return {};
  const { statusReason = "QuotaExceeded", statusMessage = "no capacity is left", failedStep = step } = record;
  return { statusReason, statusMessage, failedStep };
}

export const clusterWire: Wire<Cluster> = (cluster, spell, tenant) => {
  const isBuilt = cluster.status !== "creating";
  return {
    ...omitEmpty({
      id: clusters.spell(spell, cluster),
      tenantId: spell("ten", tenant.id),
      name: cluster.name,
      status: clusterStatus(tenant, cluster),
      ...failureOf(cluster, "control_plane"),
      vpcId: spell("vpc", cluster.vpcId),
      subnetId: spell("sub", cluster.subnetId),
      kubernetesVersion: cluster.kubernetesVersion,
      targetKubernetesVersion: cluster.targetKubernetesVersion,
      upgradeFailure: cluster.upgradeFailure,
      availableUpgrades: upgradesFrom(cluster.kubernetesVersion),
      controlPlaneTier: cluster.controlPlaneTier,
      haEnabled: cluster.haEnabled,
      region: cluster.region,
      podCidr: "100.64.0.0/16",
      serviceCidr: "100.65.0.0/16",
      publicIp: cluster.publicIp,
      ...(isBuilt && {
        controlPlaneVersion: cluster.controlPlaneVersion,
        endpoint: endpointOf(cluster),
        caCertHash: `sha256:${cluster.id.replaceAll("-", "").repeat(2)}`,
        // Only callers that take UUIDs get it.
        loadBalancerId: clusters.spell(spell, cluster) === cluster.id ? cluster.port.id : undefined,
      }),
      maintenanceWindow: cluster.maintenanceWindow,
      maintenance: { enforced: true, nextWindowStart: "2030-01-06T01:00:00Z", pending: cluster.pendingMaintenance },
      createdAt: cluster.createdAt,
      updatedAt: cluster.updatedAt,
    }),
    addons: [...cluster.pins.keys()].sort(),
    tags: shownTags(cluster),
  };
};

export const poolWire: Wire<Pool> = (pool, spell) => ({
  ...omitEmpty({
    id: pools.spell(spell, pool),
    clusterId: clusters.spell(spell, pool.parent),
    name: pool.name,
    status: shownStatus(pool),
    ...failureOf(pool, "node_pool"),
    flavorId: pool.flavorId,
    nodeCount: pool.nodeCount,
    labels: pool.labels,
    taints: pool.taints,
    isInitial: pool.isInitial,
    kubernetesVersion: pool.status === "creating" ? undefined : pool.kubernetesVersion,
    createdAt: pool.createdAt,
    updatedAt: pool.updatedAt,
  }),
  tags: shownTags(pool),
});
