import type { Exported } from "../../engine";
import type { Service } from "../../framework";
import type { Part, PartTraits } from "./apply-changes";
import type { GatewayProvider } from "./settings";

const applying = () => import("./apply-changes");
const part = async (resource: Part, traits?: PartTraits) => (await applying()).applyingPart(resource, traits);

export const appgw: Service<GatewayProvider> & Exported = {
  resources: {
    frostmoln_application_gateway: async () =>
      (await applying()).applyingGateway((await import("./gateway")).applicationGateway),
    frostmoln_appgw_listener: async () => part((await import("./listener")).listener),
    frostmoln_appgw_route: async () => part((await import("./route")).route, { lingers: true }),
    frostmoln_appgw_backend_pool: async () => part((await import("./backend-pool")).backendPool),
    frostmoln_appgw_backend: async () =>
      part((await import("./backend")).backend, { pointsAt: "address", lingers: true }),
    frostmoln_appgw_backend_authorization: async () =>
      part((await import("./authorization")).authorization, { actsAtOnce: true, marker: "authorized_by" }),
    frostmoln_appgw_health_check: async () =>
      part((await import("./health-check")).healthCheck, { lingers: true, marker: "id" }),
    frostmoln_appgw_certificate: async () => part((await import("./certificate")).certificate),
    frostmoln_appgw_config_apply: async () => (await import("./config-apply")).configApply,
    frostmoln_appgw_waf_policy: async () => part((await import("./waf-policy")).wafPolicy, { updatesDraft: true }),
    frostmoln_appgw_waf_rule: async () => (await import("./waf-rule")).wafRule,
    frostmoln_appgw_waf_exclusion: async () => (await import("./waf-exclusion")).wafExclusion,
    frostmoln_appgw_waf_policy_attachment: async () =>
      part((await import("./waf-attachment")).wafAttachment, {
        lingers: true,
        deletedBetweenApplies: true,
        marker: "id",
      }),
    frostmoln_appgw_waf_policy_publication: async () =>
      (await applying()).applyingPublication((await import("./waf-publication")).wafPublication),
  },
  dataSources: {
    frostmoln_application_gateway: async () => (await import("./gateway")).applicationGatewayLookup,
    frostmoln_appgw_flavors: async () => (await import("./flavors")).flavorsLookup,
    frostmoln_appgw_waf_rules: async () => (await import("./waf-rule-lookups")).tenantRulesLookup,
    frostmoln_appgw_waf_platform_rules: async () => (await import("./waf-rule-lookups")).platformRulesLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
