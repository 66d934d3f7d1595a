resource "frostmoln_appgw_waf_policy_attachment" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
}
