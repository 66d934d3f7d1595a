import * as v from "valibot";
import type { Call, Routes } from "../../http/call";
import { target } from "../../kind/locate";
import { later } from "../../platform/later";
import { conflict, invalid, parse, Refusal, wrongState } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { optionalTags, type Tags } from "../../platform/tags";
import { ADDON_VERSIONS, ADDONS, RECOMMENDED_ADDON_VERSION } from "./catalog";
import { type Cluster, clusterStatus, clusters, clusterWire } from "./records";
import { settings } from "./settings";

/** The pins after a selection. An addon that `versions` leaves out keeps its pin, or gets the recommended one. */
export function choosePins(keys: string[], versions?: Tags | null, before = new Map<string, string>()) {
  for (const key of keys) {
    const isOffered = ADDONS.some((addon) => addon.key === key && !addon.disabled);
    if (!isOffered && !before.has(key)) throw invalid("addons", `${key} is not offered`);
  }
  const wanted = new Map(Object.entries(versions ?? {}));
  for (const [key, version] of wanted) {
    if (!keys.includes(key)) throw invalid("versions", `${key} is not among the addons`);
    if (!ADDON_VERSIONS.some((each) => each.version === version)) throw invalid("versions", `${key} has no ${version}`);
  }
  return new Map(keys.map((key) => [key, wanted.get(key) ?? before.get(key) ?? RECOMMENDED_ADDON_VERSION]));
}

function addonRows({ pins, applied }: Cluster) {
  return [...new Set([...pins.keys(), ...applied.keys()])].map((key) => {
    const [pinnedVersion = "", appliedVersion = ""] = [pins.get(key), applied.get(key)];
    const progress = pinnedVersion === appliedVersion ? "converged" : "converging";
    const pinnedStatus = ADDON_VERSIONS.find(({ version }) => version === pinnedVersion)?.status ?? "";
    return { key, pinnedVersion, appliedVersion, state: pins.has(key) ? progress : "removing", pinnedStatus };
  });
}

const selection = v.object({
  addons: v.array(v.string()),
  remove: v.nullish(v.array(v.string()), () => []),
  versions: optionalTags,
});

function changeAddons(call: Call) {
  const { tenant, spell } = call;
  const cluster = target(clusters, call);
  const { addons, remove, versions } = parse(selection, call.body);
  const { kubernetesAddonWriteFailure: failure, kubernetesAddonTime, kubernetesAddonNotices } = settings.of(tenant);
  const pins = choosePins(addons, versions, cluster.pins);
  const dropped = [...cluster.pins.keys()].filter((key) => !pins.has(key));
  const unnamed = dropped.find((key) => !remove.includes(key));
  if (unnamed) throw invalid("remove", `must name ${unnamed}, which the selection drops`);
  const status = clusterStatus(tenant, cluster);
  if (status !== "running") throw wrongState(`the cluster is ${status}`);
  if (dropped.length > 0 && addonRows(cluster).some(({ state }) => state !== "converged")) {
    throw wrongState("an earlier change of addons is still landing");
  }
  if (failure === "conflict") throw conflict("the platform's records of this cluster's addons disagree");

  cluster.pins = failure === "withoutPins" ? choosePins(addons, {}, cluster.pins) : pins;
  later(tenant, kubernetesAddonTime, () => {
    cluster.applied = new Map(cluster.pins);
  });
  if (failure === "withoutPins") throw new Refusal(503, "unavailable", "the pins could not be stored");
  const notices = kubernetesAddonNotices.length > 0 ? kubernetesAddonNotices : undefined;
  return json({ ...clusterWire(cluster, spell, tenant), pinnedVersions: Object.fromEntries(pins), notices });
}

export const addonRoutes: Routes = {
  "PUT /kubernetes-clusters/:id/addons": changeAddons,
  "GET /kubernetes-clusters/:id/addons": (call) => {
    const cluster = target(clusters, call);
    const status = settings.of(call.tenant).kubernetesAddonReadStatus;
    if (status) throw new Refusal(status, "unavailable", "the state of addons cannot be read now");
    if (cluster.status === "creating") throw wrongState("the cluster is creating");
    return json({ addons: addonRows(cluster) });
  },
};
