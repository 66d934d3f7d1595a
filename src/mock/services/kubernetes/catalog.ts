import type { Call, Routes } from "../../http/call";
import { Refusal } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { GIB } from "../../platform/sizes";
import { guard } from "./permissions";
import { settings } from "./settings";

export const VERSIONS = [
  { version: "1.36", status: "current" },
  { version: "1.35", status: "supported" },
  { version: "1.34", status: "supported" },
  { version: "1.33", status: "deprecated", endOfLife: "2027-06-28" },
  { version: "1.32", status: "eol", endOfLife: "2026-02-28" },
];

export const TIERS = [
  { key: "development", name: "Development", controlPlaneNodes: 1, haEnabled: false, isDefault: true },
  { key: "production", name: "Production", controlPlaneNodes: 3, haEnabled: true, isDefault: false },
];

export const FLAVORS = [
  {
    id: "k8s.gp1.medium",
    name: "Medium",
    family: "gp1",
    vcpus: 4,
    ramMb: 8192,
    diskGb: 80,
    diskBytes: 80 * GIB,
    pricingTier: "k8s-medium",
  },
  { id: "k8s.gp1.large", name: "Large", family: "gp1", vcpus: 8, ramMb: 16_384, diskGb: 160 },
];

export const ADDONS = [
  { key: "external-secrets", name: "External Secrets", description: "Syncs secrets", isDefault: true, disabled: false },
  { key: "external-dns", name: "ExternalDNS", description: "Publishes names", isDefault: false, disabled: false },
  { key: "cert-manager", name: "cert-manager", description: "Issues certificates", isDefault: false, disabled: false },
  { key: "dashboard", name: "Dashboard", description: "No longer offered", isDefault: false, disabled: true },
];

export const RECOMMENDED_ADDON_VERSION = "v2.0.0";
/** A cluster with this pin cannot be upgraded. */
export const UNVERIFIED_ADDON_VERSION = "v1.0.0";

/** Every addon has the same. */
export const ADDON_VERSIONS = [
  { version: "v2.1.0", status: "supported", isDefault: false },
  { version: RECOMMENDED_ADDON_VERSION, status: "current", isDefault: true },
  { version: UNVERIFIED_ADDON_VERSION, status: "deprecated", isDefault: false },
];

export function upgradesFrom(version: string): string[] {
  const next = `1.${Number(version.split(".")[1]) + 1}`;
  return VERSIONS.some((each) => each.version === next) ? [next] : [];
}

const catalog = (reply: (call: Call) => object) => (call: Call) => {
  guard(call);
  return json(reply(call));
};

export const catalogRoutes: Routes = {
  "GET /v1/kubernetes/versions": catalog(({ tenant }) => ({
    versions: VERSIONS.map((each) => ({
      id: `k8s-${each.version}`,
      ...each,
      isDefault: each.version === settings.of(tenant).kubernetesDefaultVersion,
    })),
  })),
  "GET /v1/kubernetes/tiers": catalog(() => ({ tiers: TIERS })),
  "GET /v1/kubernetes/flavors": catalog(() => ({ flavors: FLAVORS })),
  "GET /v1/kubernetes/addons": catalog(() => ({ addons: ADDONS })),
  "GET /v1/kubernetes/addons/:addon/versions": catalog(({ params: [key] }) => {
    if (!ADDONS.some((addon) => addon.key === key)) throw new Refusal(404, "not_found", `addon ${key} not found`);
    return { versions: ADDON_VERSIONS };
  }),
};
