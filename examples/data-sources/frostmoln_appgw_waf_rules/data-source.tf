data "frostmoln_appgw_waf_rules" "published" {
  gateway_id = frostmoln_application_gateway.shop.id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
  source     = "active"
}
