import * as v from "valibot";
import type { Call } from "../../http/call";
import { grantedByPolicy, write } from "../../http/write";
import { target } from "../../kind/locate";
import { newUuid } from "../../platform/random";
import { invalid, parse, Refusal, requiredText } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { shownStatus } from "../../platform/wire";
import type { Work } from "../../platform/work";
import { RECOMMENDED_ADDON_VERSION, UNVERIFIED_ADDON_VERSION, upgradesFrom } from "./catalog";
import { requirePermission } from "./permissions";
import { type Cluster, clusterStatus, clusters, pools } from "./records";
import { settings } from "./settings";

export const patchOf = (version: string) => `${version}.3`;
const wrongMoment = (code: string) => new Refusal(409, code, `the cluster cannot be upgraded now: ${code}`);

export function setVersion(tenant: Tenant, cluster: Cluster, version: string): void {
  Object.assign(cluster, { kubernetesVersion: version, controlPlaneVersion: patchOf(version) });
  for (const pool of pools.all(tenant, cluster)) pool.kubernetesVersion = patchOf(version);
}

function checkCaller(call: Call): void {
  requirePermission(call, "kubernetes:kubernetes-clusters:upgrade");
  requirePermission(call, "kubernetes:kubernetes-clusters:create");
  if (settings.of(call.tenant).kubernetesKeyGrantedByPolicy && !call.tokenExpiresAt) throw grantedByPolicy();
}

function checkUpgrade(tenant: Tenant, cluster: Cluster, version: string): void {
  const refusal = settings.of(tenant).kubernetesUpgradeRefusal;
  if (typeof refusal === "number") throw new Refusal(refusal, "unavailable", "upgrades are not available");
  if (refusal) throw wrongMoment(refusal);
  const status = clusterStatus(tenant, cluster);
  const resumes = cluster.upgradeFailure && cluster.targetKubernetesVersion === version;
  if (status === "upgrading" && !resumes) throw wrongMoment("upgrade_in_progress");
  if (status !== "running" && status !== "upgrading") throw wrongMoment("not_running");
  if (!upgradesFrom(cluster.kubernetesVersion).includes(version)) {
    throw invalid(
      "kubernetesVersion",
      `${version} is not an upgrade that is offered from ${cluster.kubernetesVersion}`,
    );
  }
  const detail = settings.of(tenant).kubernetesUnverifiedAddons;
  const addons = [...cluster.pins]
    .filter(([, pin]) => pin === UNVERIFIED_ADDON_VERSION)
    .map(([key, pin]) => ({
      key,
      version: detail === "keyOnly" ? undefined : pin,
      moveToVersion: detail === "full" ? RECOMMENDED_ADDON_VERSION : undefined,
    }));
  if (addons.length > 0) {
    const siblings = detail === "noDetails" ? {} : { details: { addons } };
    throw new Refusal(400, "addon_not_verified", `an addon is not verified on ${version}`, { siblings });
  }
  const live = pools.all(tenant, cluster);
  if (live.length > 100) throw wrongMoment("too_many_pools");
  if (live.some((pool) => shownStatus(pool) !== "active")) throw wrongMoment("pool_not_active");
  const isBehind = live.some((pool) => !pool.kubernetesVersion.startsWith(`${cluster.kubernetesVersion}.`));
  if (isBehind) throw wrongMoment("pool_behind");
}

function upgradeWork(tenant: Tenant, cluster: Cluster, version: string): Work<Cluster> {
  const end = () => {
    if (cluster.status === "upgrading") cluster.status = "running";
    cluster.targetKubernetesVersion = undefined;
  };
  function land(): void {
    cluster.upgradeFailure = settings.of(tenant).kubernetesUpgradeFailure ?? undefined;
    // A stopped upgrade leaves the cluster upgrading.
    if (cluster.upgradeFailure) throw new Refusal(500, "upgrade_failed", `the upgrade to ${version} has stopped`);
    setVersion(tenant, cluster, version);
    end();
  }
  return {
    type: clusters.type,
    action: "upgrade",
    target: cluster,
    start() {
      Object.assign(cluster, { status: "upgrading", targetKubernetesVersion: version, upgradeFailure: undefined });
      return { subject: cluster, land, undo: end };
    },
  };
}

export function upgrade(call: Call) {
  const { tenant } = call;
  checkCaller(call);
  const cluster = target(clusters, call);
  const { kubernetesVersion } = parse(v.object({ kubernetesVersion: requiredText }), call.body);
  checkUpgrade(tenant, cluster, kubernetesVersion);
  const work = upgradeWork(tenant, cluster, kubernetesVersion);
  if (settings.of(tenant).kubernetesUpgradeOperation) return write(call, work, { mode: "operation" });
  return write(call, work, { mode: "status", status: 202, reply: () => ({ operationId: newUuid(tenant.settings) }) });
}
