import type { Api } from "../../api/api";
import { path } from "../../api/endpoint";
import { listOnce } from "../../api/paging";
import {
  bool,
  catalog,
  catalogLookup,
  computed,
  listOf,
  lookup,
  matching,
  nullableString,
  number,
  object,
  offeredIn,
  required,
  string,
} from "../../engine";
import { byteSize } from "../managed/shared";

const versions = catalog(
  { path: "/v1/kubernetes/versions", key: "versions" },
  {
    id: computed(string, "ID of the row."),
    version: computed(string, "What a cluster's `version` takes, such as `1.35`."),
    status: computed(string, "`current`, `supported`, `deprecated`, or `eol`, which no new cluster can have."),
    is_default: computed(bool, "Whether a cluster that names no version gets this one."),
    end_of_life: computed(nullableString, "When support ends, if that is decided."),
  },
);

const tiers = catalog(
  { path: "/v1/kubernetes/tiers", key: "tiers" },
  {
    key: computed(string, "What a cluster's `control_plane_tier` takes."),
    name: computed(string, "Name for people."),
    control_plane_nodes: computed(number, "Number of nodes in the control plane."),
    ha_enabled: computed(bool, "Whether the control plane survives the loss of a node."),
    is_default: computed(bool, "Whether a cluster that names no tier gets this one."),
  },
);

const flavors = catalog(
  { path: "/v1/kubernetes/flavors", key: "flavors" },
  {
    id: computed(string, "What a pool's `flavor_id` takes, such as `k8s.gp1.medium`."),
    name: computed(string, "Name for people."),
    family: computed(string, "Family of the flavor."),
    vcpus: computed(number, "Number of virtual CPUs."),
    ram_mb: computed(number, "Memory in MB."),
    disk_gb: computed(number, "Root disk in GB."),
    disk_bytes: byteSize("Root disk in bytes."),
    pricing_tier: computed(nullableString, "Its row in the price list."),
  },
);

const addons = catalog(
  { path: "/v1/kubernetes/addons", key: "addons" },
  {
    key: computed(string, "What a cluster's `addons` takes."),
    name: computed(string, "Name for people."),
    description: computed(string, "What it does."),
    is_default: computed(bool, "Whether a cluster that leaves `addons` unset gets it."),
    disabled: computed(bool, "Whether it is no longer offered."),
  },
);

const addonVersions = catalog(
  { path: "/v1/kubernetes/addons", key: "versions" },
  {
    version: computed(string, "What a cluster's `addon_versions` takes."),
    status: computed(string, "How well it is supported."),
    is_default: computed(bool, "Whether an addon without a pin gets this one."),
  },
);

export const versionsLookup = catalogLookup(versions, {
  name: "versions",
  noun: "Kubernetes versions",
  doc: "The Kubernetes versions that the platform knows.",
});
export const tiersLookup = catalogLookup(tiers, {
  name: "tiers",
  noun: "control plane tiers",
  doc: "The sizes that a Kubernetes control plane comes in.",
});
export const flavorsLookup = catalogLookup(flavors, {
  name: "flavors",
  noun: "node flavors",
  doc: "The sizes that Kubernetes nodes come in.",
});
export const addonsLookup = catalogLookup(addons, {
  name: "addons",
  noun: "addons",
  doc: "The addons that the platform can install in a Kubernetes cluster.",
});

export const checkAddonKey = (key: string) =>
  matching(
    /^[a-z0-9-]{1,64}$/,
    `${JSON.stringify(key)} is no addon key: 1 to 64 lower-case letters, digits and -.`,
  )(key);

const versionsOf = (addon: string) => ({ ...addonVersions, path: addonVersions.path + path`/${addon}/versions` });

export const addonVersionsLookup = lookup({
  noun: "addon versions",
  doc: "The versions that one Kubernetes addon can be pinned to.",
  attributes: {
    addon: required(string, "Key of the addon.", { check: checkAddonKey }),
    versions: computed(listOf(object(addonVersions.attributes)), "The versions, in the platform's order."),
  },
  read: async ({ addon }, api) => ({
    versions: await listOnce(api, versionsOf(addon)),
  }),
});

export const offeredFlavors = offeredIn("node flavor", flavors, ({ id }) => id);
export const offeredVersions = offeredIn("version", versions, ({ status, version }) =>
  status === "eol" ? [] : version,
);
export const offeredTiers = offeredIn("tier", tiers, ({ key }) => key);
export const offeredAddons = offeredIn("addon", addons, ({ disabled, key }) => (disabled ? [] : key));

export async function offeredPins(pins: ReadonlyMap<string, string>, api: Api): Promise<string | undefined> {
  const problems = [...pins].map(([addon, pin]) =>
    offeredIn(`${addon} version`, versionsOf(addon), ({ version }) => version)(pin, api),
  );
  return (await Promise.all(problems)).find(Boolean);
}
