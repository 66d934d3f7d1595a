resource "frostmoln_appgw_waf_rule" "no_admin" {
  gateway_id = frostmoln_application_gateway.shop.id
  policy_id  = frostmoln_appgw_waf_policy.shop.id
  rule_key   = "no-admin"
  kind       = "builder"
  builder_json = jsonencode({
    phase      = 1
    conditions = [{ variable = "REQUEST_URI", operator = "@beginsWith", value = "/admin" }]
    action     = { type = "deny", message = "Not from the internet" }
  })
}
