# A dry run needs a gateway that has had a config apply.
resource "frostmoln_appgw_config_apply" "first" {
  gateway_id = frostmoln_application_gateway.shop.id
  triggers   = { listener = frostmoln_appgw_listener.shop.id }
}

resource "frostmoln_appgw_waf_policy_publication" "shop" {
  gateway_id = frostmoln_appgw_config_apply.first.gateway_id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
  rule_revisions = {
    no_admin = frostmoln_appgw_waf_rule.no_admin.revision
    search   = frostmoln_appgw_waf_exclusion.search.revision
  }
}
