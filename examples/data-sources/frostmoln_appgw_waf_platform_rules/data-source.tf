data "frostmoln_appgw_waf_platform_rules" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
}

output "opted_out" {
  value = [for rule in data.frostmoln_appgw_waf_platform_rules.shop.rules : rule.rule_key if rule.opted_out]
}
