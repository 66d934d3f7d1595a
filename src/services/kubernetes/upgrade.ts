import * as v from "valibot";
import { ApiError } from "../../api/api-error";
import { findOperation, operationIdOf } from "../../api/operations";
import { excerpt } from "../../api/redact";
import { someText, textOrNull } from "../../api/shapes";
import {
  type ApiObject,
  type Planning,
  type PrivateState,
  type Reading,
  type Stored,
  slot,
  UNKNOWN,
  type Update,
} from "../../engine";
import type { Cluster, Upgrade } from "./cluster-attributes";

type Live = ApiObject<Cluster, Upgrade>;

/** The vendor's key. Absent counts as 1. */
const versionConfigured = slot("version_configured", v.picklist([0, 1]));
/** The cluster runs a higher version than state holds. */
const upgradedElsewhere = slot("upgraded_elsewhere_v1", v.literal(true));

export const recordVersionSource = (privateState: PrivateState, configured: unknown) =>
  privateState.set(versionConfigured, configured === null ? 0 : 1);

/** False for any form but MAJOR.MINOR, which is left to the platform to judge. */
function isBelow(a: unknown, b: unknown): boolean {
  const rank = (version: unknown) => {
    const [, major, minor] = /^(\d+)\.(\d+)$/.exec(typeof version === "string" ? version : "") ?? [];
    return Number(major) * 1e6 + Number(minor);
  };
  return rank(a) < rank(b);
}

const noDowngrade = (running: unknown) => ({
  summary: "A Kubernetes cluster cannot be downgraded",
  detail: `It runs ${running}. Set version to that or higher, or leave it out.`,
  at: "version" as const,
});

/** A configured version that the platform has moved past stays in state, or every plan would be a downgrade. */
export function observeVersion(found: Live, prior: Stored<Cluster>, { privateState, warn }: Reading<Cluster>) {
  const { upgradeFailure, targetKubernetesVersion, availableUpgrades } = found.extra;
  if (upgradeFailure === "window_ended") {
    const target = targetKubernetesVersion ?? availableUpgrades[0] ?? "the next version";
    warn(
      `The platform has paused its upgrade of the cluster "${found.name}"`,
      `The maintenance window ended. To finish the upgrade now, set version to ${target}.`,
    );
  }
  const keeps = privateState.get(versionConfigured) !== 0 && isBelow(prior.version, found.shown.version);
  privateState.set(upgradedElsewhere, keeps || undefined);
  if (!keeps) return {};
  warn(
    `The cluster "${found.name}" was upgraded outside Terraform`,
    `It runs ${found.shown.version}, and state keeps ${prior.version}. Set version to ${found.shown.version}, or leave it out.`,
    "version",
  );
  return { version: prior.version };
}

export function planVersion({
  config,
  prior,
  planned,
  privateState,
  action,
  set,
  refuse,
  warn,
}: Planning<Cluster>): void {
  if (!prior || action() === "replace") return;
  if (isBelow(planned.version, prior.version)) refuse(noDowngrade(prior.version));
  recordVersionSource(privateState, config.version);
  const isBehind = privateState.get(upgradedElsewhere);
  if (config.version === null && isBehind) set({ version: UNKNOWN });
  if (!isBelow(prior.version, planned.version)) return;
  warn(
    `This plan upgrades the cluster "${prior.name}" to ${String(planned.version)}`,
    `${isBehind ? "Unless it runs that version already, every" : "Every"} node is drained and replaced${prior.ha_enabled ? "" : ", and the Kubernetes API is down while its one control plane node is"}. An upgrade cannot be undone.`,
    "version",
  );
}

const TRY_LATER = "Apply again later.";
const ASK_SUPPORT = "Ask Frostmoln's support.";
const NEXT_STEPS = new Map([
  ["addon_not_verified", "Move the addon's pin in addon_versions to a version that is verified on the target."],
  ["platform_images_not_converged", TRY_LATER],
  ["rollout_in_progress", TRY_LATER],
  ["commit_not_converged", ASK_SUPPORT],
  ["upgrade_path_unavailable", ASK_SUPPORT],
  ["cluster_record_incomplete", ASK_SUPPORT],
]);

const Unverified = v.pipe(
  v.array(v.object({ key: someText, version: textOrNull, moveToVersion: textOrNull })),
  v.nonEmpty(),
);

function adviceOnAddons(addons: unknown): string {
  const pins = v.safeParse(Unverified, addons);
  if (!pins.success) return `The platform could not judge the cluster's addons. ${ASK_SUPPORT}`;
  const steps = pins.output.map(({ key, version, moveToVersion }) =>
    moveToVersion
      ? `In addon_versions, move ${key}${version ? ` from ${version}` : ""} to ${moveToVersion}.`
      : `The addon ${key} has no version to move to. ${ASK_SUPPORT}`,
  );
  return steps.join(" ");
}

const POOL_ADVICE = new Map([
  ["pool_not_active", "A node pool is busy or has failed. Wait for a busy one. Repair or delete a failed one."],
  ["pool_behind", "A node pool runs an older minor version. It needs its pending update first."],
]);

function explainRefusal(error: ApiError): ApiError {
  const { status, code, details } = error.facts;
  if (code === "addon_not_verified") return error.with(adviceOnAddons(details?.addons));
  const poolAdvice = POOL_ADVICE.get(code ?? "");
  if (poolAdvice) return error.with(poolAdvice);
  if (status === 400) return error.with("A cluster goes up one minor version at a time.");
  return status === 409 && code !== "too_many_pools" ? error.with(TRY_LATER) : error;
}

/** Runs before any write of the update. */
export async function checkUpgrade({ get }: Update<Cluster, Upgrade>, target: string): Promise<void> {
  const { shown, extra } = await get();
  if (isBelow(target, shown.version))
    throw new ApiError(`It cannot be downgraded. ${noDowngrade(shown.version).detail}`);
  const stoppedOn = extra.upgradeFailure && extra.targetKubernetesVersion;
  if (!stoppedOn || [stoppedOn, shown.version].includes(target)) return;
  throw new ApiError(`An upgrade to ${stoppedOn} has stopped halfway. Set version to ${stoppedOn} to finish it first.`);
}

export async function upgrade(update: Update<Cluster, Upgrade>, target: string): Promise<void> {
  const { api, path, save, limit } = update;
  const isSettled = ({ status, extra }: Live) => status !== "upgrading" || extra.upgradeFailure !== null;
  const hasArrived = ({ shown, extra }: Live) => shown.version === target && extra.upgradeFailure === null;

  const before = await update.get();
  const isUnderWay = !isSettled(before) && before.extra.targetKubernetesVersion === target;
  const isStoppedOnTarget = before.extra.upgradeFailure && before.extra.targetKubernetesVersion === target;
  if (before.shown.version === target && !isUnderWay && !isStoppedOnTarget) return;
  if (before.shown.version !== target) save({ version: before.shown.version });

  let operationId: string | null = null;
  // The operation is only asked for the cause of a failure. The cluster shows how the upgrade goes.
  async function send(): Promise<null> {
    const isFinal = ({ facts }: ApiError) => facts.status === 501;
    const request = { method: "POST", path: `${path}/upgrade`, body: { kubernetesVersion: target }, isFinal } as const;
    operationId = await api.send(request).then(operationIdOf, (error: unknown) => {
      throw error instanceof ApiError && !error.facts.outcomeUnknown ? explainRefusal(error) : error;
    });
    return null;
  }
  async function explainStop({ shown, extra: { upgradeFailure } }: Live): Promise<string> {
    const operation = operationId ? await findOperation(api, operationId).catch(() => null) : null;
    const cause = excerpt([upgradeFailure, operation?.error].filter(Boolean).join(": "));
    return `The upgrade to ${target} stopped${cause && ` (${cause})`}, and the cluster runs ${shown.version}. ${NEXT_STEPS.get(upgradeFailure ?? "") ?? "Apply again to resume it."}`;
  }
  const upgrading = {
    what: `the upgrade to ${target}, which goes on. Apply again to wait for it`,
    send: isUnderWay ? undefined : send,
    hasBegun: (now: Live) => !isSettled(now) || now.extra.upgradeFailure !== before.extra.upgradeFailure,
    isDone: (now: Live) => isSettled(now) && hasArrived(now),
    failure: (now: Live) => (isSettled(now) ? explainStop(now) : undefined),
  };
  await update.change(upgrading, limit("6h"));
}
