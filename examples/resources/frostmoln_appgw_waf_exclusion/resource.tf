resource "frostmoln_appgw_waf_exclusion" "search" {
  gateway_id = frostmoln_application_gateway.shop.id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
  rule_key   = "search-terms"
  target_tag = "attack-sqli"
  variable   = "ARGS"
  selector   = "q"
}
