import * as v from "valibot";
import { choice, count, duration, serviceSettings, setting, toggle } from "../../platform/settings";

const failureStatus = (statuses: number[], description: string) =>
  setting(v.nullable(v.picklist(statuses)), null, description);

export const settings = serviceSettings({
  kubernetesEnabled: toggle(true, "With false, every Kubernetes route answers 403 feature_not_enabled."),
  kubernetesMissingPermissions: setting(
    v.array(v.string()),
    [],
    "What the caller lacks: kubernetes:read, kubernetes:write, or kubernetes:kubernetes-clusters: with create, upgrade or update-maintenance-window.",
  ),
  kubernetesKeyGrantedByPolicy: toggle(
    false,
    "An upgrade asked for with an API key gets policy_granted_not_supported.",
  ),
  kubernetesDefaultVersion: choice(["1.35", "1.34", "1.36"], "The version of a cluster that names none."),
  kubernetesTakesPublicIp: toggle(false, "A cluster's create accepts publicIpId, as it did for v0.36.2."),
  kubeconfigReissued: toggle(false, "Each fetch of a kubeconfig gives other bytes."),
  kubernetesAddonTime: duration(0, "How long a change of addons takes to land."),
  kubernetesAddonReadStatus: failureStatus([501, 503], "Reading a cluster's addons fails with this status."),
  kubernetesAddonWriteFailure: choice(
    ["none", "conflict", "withoutPins"],
    "conflict refuses a change of addons for good. withoutPins applies the selection only, and answers 503.",
  ),
  kubernetesAddonNotices: setting(
    v.array(v.object({ code: v.string(), message: v.string() })),
    [],
    "The notices in the reply to a change of addons.",
  ),
  kubernetesUpgradeRefusal: setting(
    v.nullable(
      v.picklist([
        501,
        503,
        "running_version_unknown",
        "rollout_in_progress",
        "target_halted",
        "invalid_state",
        "pool_not_active",
        "pool_behind",
      ]),
    ),
    null,
    "Every upgrade is refused with this status, or with 409 and this code.",
  ),
  kubernetesUnverifiedAddons: choice(
    ["full", "noTarget", "keyOnly", "noDetails"],
    "What addon_not_verified says of each addon: all, all but moveToVersion, or its key. With noDetails it lists none.",
  ),
  kubernetesUpgradeFailure: setting(v.nullable(v.string()), null, "Upgrades stop with this upgradeFailure."),
  kubernetesUpgradeOperation: toggle(true, "With false, the operation that an upgrade names does not exist."),
  kubernetesVolumeLimit: setting(count, 100, "The most volumes that a cluster's delete may remove."),
  kubernetesEarlyNodeCount: toggle(false, "A pool shows its new node count as soon as it starts to scale."),
  kubernetesRedeletesPools: toggle(false, "A DELETE turns a deleted pool back to deleting, in place of a 409."),
  bindingScopesRetired: toggle(true, "With false, a binding takes scopes, as it did for v0.36.2."),
  bindingScopesHidden: toggle(false, "Replies carry scopes: [] even for an old binding that holds some."),
});
