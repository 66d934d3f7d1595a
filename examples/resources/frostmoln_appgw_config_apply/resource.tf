resource "frostmoln_appgw_config_apply" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  triggers = {
    route         = frostmoln_appgw_route.shop.updated_at
    pool          = frostmoln_appgw_backend_pool.shop.updated_at
    backend       = frostmoln_appgw_backend.shop.updated_at
    authorization = frostmoln_appgw_backend_authorization.shop.id
    health_check  = jsonencode(frostmoln_appgw_health_check.shop)
    waf_policy    = frostmoln_appgw_waf_policy_attachment.shop.policy_id
    waf_version   = frostmoln_appgw_waf_policy_publication.shop.version
  }
}
