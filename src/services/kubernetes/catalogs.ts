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
    id: computed(string, "ID of this entry."),
    version: computed(string, "Value to use as a cluster's `version`, such as `1.35`."),
    status: computed(
      string,
      "`current`, `supported`, `deprecated` or `eol`. A new cluster cannot have an `eol` version.",
    ),
    is_default: computed(bool, "Whether this version is used when a cluster sets no `version`."),
    end_of_life: computed(nullableString, "When support ends, if that has been decided."),
  },
);

const tiers = catalog(
  { path: "/v1/kubernetes/tiers", key: "tiers" },
  {
    key: computed(string, "Value to use as a cluster's `control_plane_tier`."),
    name: computed(string, "Display name."),
    control_plane_nodes: computed(number, "Number of nodes in the control plane."),
    ha_enabled: computed(bool, "Whether the control plane survives the loss of a node."),
    is_default: computed(bool, "Whether this tier is used when a cluster sets no `control_plane_tier`."),
  },
);

const flavors = catalog(
  { path: "/v1/kubernetes/flavors", key: "flavors" },
  {
    id: computed(string, "Value to use as a node pool's `flavor_id`, such as `k8s.gp1.medium`."),
    name: computed(string, "Display name."),
    family: computed(string, "Family of the flavor."),
    vcpus: computed(number, "Number of virtual CPUs."),
    ram_mb: computed(number, "Memory in MB."),
    disk_gb: computed(number, "Root disk in GB."),
    disk_bytes: byteSize("Root disk in bytes."),
    pricing_tier: computed(nullableString, "Key of the flavor in the price list."),
  },
);

const addons = catalog(
  { path: "/v1/kubernetes/addons", key: "addons" },
  {
    key: computed(string, "Value to use in a cluster's `addons`."),
    name: computed(string, "Display name."),
    description: computed(string, "What the addon does."),
    is_default: computed(bool, "Whether the addon is installed when a cluster does not set `addons`."),
    disabled: computed(bool, "Whether the addon is no longer offered."),
  },
);

const addonVersions = catalog(
  { path: "/v1/kubernetes/addons", key: "versions" },
  {
    version: computed(string, "Value to use in a cluster's `addon_versions`."),
    status: computed(string, "Support status of this version."),
    is_default: computed(bool, "Whether this version is used when the addon is not pinned."),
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
    addon: required(string, "Key of the addon, from the data source `frostmoln_kubernetes_addons`.", {
      check: checkAddonKey,
    }),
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
