import type { Routes } from "../../http/call";
import { notRouted, Refusal } from "../../platform/refusal";
import { json } from "../../platform/reply";
import type { Tenant } from "../../platform/tenant";
import { badRequest } from "./common";
import type { Gateway } from "./records";
import { type LimitName, settings } from "./settings";

export const VERSION = "1.1";

const SIZES = { small: 1, medium: 4, large: 16 };
const FLAVORS = ["co1", "gp1"].flatMap((family) =>
  Object.entries(SIZES).map(([size, scale]) => ({
    id: `agw.${family}.${size}`,
    name: `${family} ${size}`,
    description: `A ${size} application gateway`,
    pricingTier: size,
    active: !(family === "gp1" && size === "large"),
    maxListeners: 5 * scale,
    maxRoutes: 25 * scale,
    maxBackends: 25 * scale,
    maxWafRules: 25 * scale,
    maxWafExclusions: 25 * scale,
    maxRequestsPerSecond: 1000 * scale,
    maxConcurrentConnections: 10_000 * scale,
    maxBodyBytes: 65_536 * scale,
  })),
);

const offered = (tenant: Tenant) =>
  FLAVORS.filter(({ active }) => active).map((flavor) => ({ ...flavor, ...settings.of(tenant).appgwLimits }));

export function requireFlavor(tenant: Tenant, id: string) {
  const flavor = offered(tenant).find((each) => each.id === id);
  if (!flavor) throw badRequest(`the flavor ${id} is not on offer`);
  return flavor;
}

export function checkLimit(tenant: Tenant, { flavorId }: Gateway, name: LimitName, wanted: number): void {
  const limit = requireFlavor(tenant, flavorId)[name];
  if (wanted > limit) throw new Refusal(409, "FLAVOR_LIMIT_EXCEEDED", `${name} of the flavor ${flavorId} is ${limit}`);
}

export const catalogRoutes: Routes = {
  "GET /application-gateways/catalog/flavors": ({ tenant }) =>
    json({ flavors: offered(tenant).map(({ maxBodyBytes: _, ...shown }) => shown) }),
  "GET /v1/application-gateways/versions": ({ tenant }) => {
    const { appgwVersionsRoute, appgwRulesetVersion } = settings.of(tenant);
    if (!appgwVersionsRoute) throw notRouted();
    const current = { version: VERSION, status: "current", isDefault: true, launchable: true };
    const retired = { version: "1.0", status: "eol", isDefault: false, launchable: false, endOfLife: "2026-06-30" };
    const versions = [{ ...current, crsVersionDefault: appgwRulesetVersion }, retired];
    return json({ versions: versions.map((row) => ({ id: `appgw-${row.version}`, engine: "appgw", ...row })) });
  },
};
