import * as v from "valibot";
import { many, text, textOrNull } from "../../api/shapes";
import {
  allTimeouts,
  bool,
  computed,
  defaulted,
  entity,
  identifier,
  idType,
  KEEP,
  lengthBetween,
  mapOf,
  notEmpty,
  nullable,
  nullableString,
  object,
  offeredRegions,
  oneOf,
  optional,
  optionalComputed,
  required,
  setOf,
  strictTags,
  string,
  tagAttributes,
  timestamps,
} from "../../engine";
import { checkAddonKey, offeredAddons, offeredFlavors, offeredPins, offeredTiers, offeredVersions } from "./catalogs";
import { maintenanceWindow } from "./maintenance-window";
import { checkEffect, taintsWith } from "./node-labels";
import { nodeAttributes } from "./pools";
import { failureAttributes, statusesWith } from "./status";

const poolTags = tagAttributes(strictTags);
const initialPool = {
  ...nodeAttributes,
  kubernetes_version: { ...nodeAttributes.kubernetes_version, changesWith: ["version"] },
  name: optionalComputed(string, "Name of the pool. Defaults to `default`.", {
    replace: "a pool cannot be renamed",
  }),
  taints: taintsWith("Effect of the taint. The initial pool allows only `PreferNoSchedule`.", (effect) =>
    effect === "PreferNoSchedule"
      ? undefined
      : (checkEffect(effect) ??
        `The initial pool runs the cluster's own pods, so it takes only PreferNoSchedule. Put ${effect} on a frostmoln_kubernetes_node_pool.`),
  ),
  tags: { ...poolTags.tags, send: false },
  tags_all: poolTags.tags_all,
};

function checkPins(pins: ReadonlyMap<string, string>): string | undefined {
  if (pins.size > 32) return `There are ${pins.size} pins, and the platform takes at most 32.`;
  const checkPin = ([key, version]: [string, string]) =>
    checkAddonKey(key) ?? (lengthBetween(1, 128)(version) && `The version of ${key} must have 1 to 128 characters.`);
  return [...pins].map(checkPin).find(Boolean);
}

const fixed = (doc: string) => computed(nullableString, doc);

const attributes = {
  id: identifier("ID of the cluster."),
  name: required(string, "Name of the cluster.", { check: notEmpty }),
  vpc_id: required(idType, "VPC that the cluster is in.", {
    replace: "a cluster cannot move to another VPC",
    check: notEmpty,
    references: "frostmoln_vpc",
  }),
  subnet_id: required(idType, "Subnet that the nodes are in.", {
    replace: "a cluster cannot move to another subnet",
    check: notEmpty,
    references: "frostmoln_subnet",
  }),
  version: optionalComputed(
    string,
    "Kubernetes version, such as `1.35`. The data source `frostmoln_kubernetes_versions` lists them. Raising it by one minor version upgrades the cluster in place.",
    {
      field: "kubernetesVersion",
      absent: KEEP,
      check: notEmpty,
      references: offeredVersions,
    },
  ),
  control_plane_tier: optionalComputed(
    string,
    "Size of the control plane. Use a `key` from the data source `frostmoln_kubernetes_tiers`.",
    {
      replace: "a control plane cannot be resized",
      references: offeredTiers,
    },
  ),
  region: optionalComputed(string, "Region of the cluster. The data source `frostmoln_regions` lists the regions.", {
    replace: "a cluster cannot move to another region",
    references: offeredRegions,
  }),
  addons: optionalComputed(
    setOf(string),
    "Addons to install. Each is a `key` from the data source `frostmoln_kubernetes_addons`. If not set, a new cluster gets the platform's defaults; `[]` means none. Removing an addon deletes what it installed.",
    { emptyCounts: true, references: offeredAddons },
  ),
  addon_versions: optional(
    mapOf(string),
    "Versions to pin addons to, by the addon's key. Each key must be in `addons`. Removing a key leaves that addon pinned.",
    { send: "versions", read: false, check: checkPins, references: offeredPins },
  ),
  maintenance_window: maintenanceWindow,
  initial_node_pool: required(
    object(initialPool),
    "The node pool that the cluster is created with. Only its `node_count` and `tags` can change in place.",
    { read: false, references: ({ flavor_id }, api) => offeredFlavors(flavor_id, api) },
  ),
  retained_volumes_on_destroy: optional(
    string,
    "What a destroy does with volumes whose reclaim policy is `Retain` or unknown: `keep` or `delete`. Apply it before the destroy. If it is not set and there are such volumes, the destroy fails.",
    { local: true, check: oneOf(["keep", "delete"], { retain: "keep" }) },
  ),
  public_ip_id: optional(idType, "Has no effect, and cannot be set on a new cluster. Removing it changes nothing.", {
    local: true,
    deprecated: true,
  }),
  store_kubeconfig: defaulted(
    bool,
    true,
    "Whether to store `kubeconfig` in state. With `false`, that attribute is null.",
    {
      field: false,
    },
  ),
  kubeconfig: computed(nullableString, "The admin's kubeconfig, which cannot be revoked.", {
    field: false,
    sensitive: true,
    changesWith: ["store_kubeconfig"],
  }),
  ha_enabled: computed(bool, "Whether the control plane survives the loss of a node."),
  pod_cidr: fixed("Address range of the pods."),
  service_cidr: fixed("Address range of the services."),
  endpoint: fixed("URL of the Kubernetes API. For a new cluster, it can only be reached from within the VPC."),
  public_ip: fixed("Public address of the Kubernetes API, which only older clusters have."),
  ca_cert_hash: fixed("Hash of the cluster's CA certificate."),
  load_balancer_id: computed(nullable(idType), "ID of the API's load balancer, if the platform shows it."),
  tenant_id: computed(nullable(idType), "ID of the tenant."),
  control_plane_version: computed(nullableString, "The control plane's exact version, which the platform patches.", {
    changesWith: ["version"],
  }),
  status: computed(nullableString, "Status, which is `running` once the cluster is ready."),
  ...failureAttributes,
  ...timestamps,
};

const extra = v.object({
  targetKubernetesVersion: textOrNull,
  upgradeFailure: textOrNull,
  availableUpgrades: many(text),
});

export type Cluster = typeof attributes;
export type Upgrade = v.InferOutput<typeof extra>;

export const clusterDeclaration = {
  noun: "Kubernetes cluster",
  doc: "A managed Kubernetes cluster, with its first pool of nodes.",
  path: "/kubernetes-clusters",
  list: { key: "clusters", paging: "offset", use: "search" },
  operations: "ignored",
  extra,
  tags: strictTags,
  timeouts: allTimeouts("30m"),
  statuses: statusesWith("running"),
  attributes,
} as const;

/** Reads clusters, without what takes further requests. */
export const clusters = entity(clusterDeclaration);
