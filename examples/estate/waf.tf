variable "blocked_paths" {
  description = "Paths that the internet may not reach, by the name of their rule."
  type        = map(string)
  default     = { admin = "/admin", metrics = "/metrics" }
}

variable "waf_mode" {
  type    = string
  default = "block"
}

resource "frostmoln_appgw_waf_policy" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  name       = "shop"
  mode       = var.waf_mode
}

resource "frostmoln_appgw_waf_policy_attachment" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  policy_id  = frostmoln_appgw_waf_policy.site.id
}

resource "frostmoln_appgw_waf_rule" "blocked" {
  for_each   = var.blocked_paths
  gateway_id = frostmoln_application_gateway.main.id
  policy_id  = frostmoln_appgw_waf_policy.site.id
  rule_key   = each.key
  kind       = "builder"
  builder_json = jsonencode({
    phase      = 1
    conditions = [{ variable = "REQUEST_URI", operator = "@beginsWith", value = each.value }]
    action     = { type = "deny", message = "Not from the internet" }
  })
}

resource "frostmoln_appgw_waf_policy_publication" "site" {
  gateway_id     = frostmoln_application_gateway.main.id
  policy_id      = frostmoln_appgw_waf_policy.site.id
  rule_revisions = { for key, rule in frostmoln_appgw_waf_rule.blocked : key => rule.revision }
}
