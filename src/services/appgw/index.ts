import type { ApiService } from "../../engine";

export const appgw: ApiService = {
  resources: {
    frostmoln_application_gateway: async () => (await import("./gateway")).applicationGateway,
    frostmoln_appgw_listener: async () => (await import("./listener")).listener,
    frostmoln_appgw_route: async () => (await import("./route")).route,
    frostmoln_appgw_backend_pool: async () => (await import("./backend-pool")).backendPool,
    frostmoln_appgw_backend: async () => (await import("./backend")).backend,
    frostmoln_appgw_backend_authorization: async () => (await import("./authorization")).authorization,
    frostmoln_appgw_health_check: async () => (await import("./health-check")).healthCheck,
    frostmoln_appgw_certificate: async () => (await import("./certificate")).certificate,
    frostmoln_appgw_config_apply: async () => (await import("./config-apply")).configApply,
    frostmoln_appgw_waf_policy: async () => (await import("./waf-policy")).wafPolicy,
    frostmoln_appgw_waf_rule: async () => (await import("./waf-rule")).wafRule,
    frostmoln_appgw_waf_exclusion: async () => (await import("./waf-exclusion")).wafExclusion,
    frostmoln_appgw_waf_policy_attachment: async () => (await import("./waf-attachment")).wafAttachment,
    frostmoln_appgw_waf_policy_publication: async () => (await import("./waf-publication")).wafPublication,
  },
  dataSources: {
    frostmoln_application_gateway: async () => (await import("./gateway")).applicationGatewayLookup,
    frostmoln_appgw_flavors: async () => (await import("./flavors")).flavorsLookup,
    frostmoln_appgw_waf_rules: async () => (await import("./waf-rule-lookups")).tenantRulesLookup,
    frostmoln_appgw_waf_platform_rules: async () => (await import("./waf-rule-lookups")).platformRulesLookup,
  },
};
