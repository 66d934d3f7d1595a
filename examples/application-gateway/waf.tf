# A firewall rule takes effect in three steps: the draft, its publication, and a config apply.

variable "blocked_path" {
  type    = string
  default = "/admin"
}

resource "frostmoln_appgw_waf_policy" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  name       = "site"
  mode       = "block"
}

resource "frostmoln_appgw_waf_policy_attachment" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  policy_id  = frostmoln_appgw_waf_policy.site.id
}

resource "frostmoln_appgw_waf_rule" "blocked_path" {
  gateway_id = frostmoln_application_gateway.main.id
  policy_id  = frostmoln_appgw_waf_policy.site.id
  rule_key   = "blocked-path"
  kind       = "builder"
  builder_json = jsonencode({
    phase      = 1
    conditions = [{ variable = "REQUEST_URI", operator = "@beginsWith", value = var.blocked_path }]
    action     = { type = "deny", message = "Not from the internet" }
  })
}

resource "frostmoln_appgw_waf_policy_publication" "site" {
  gateway_id     = frostmoln_application_gateway.main.id
  policy_id      = frostmoln_appgw_waf_policy.site.id
  rule_revisions = { blocked_path = frostmoln_appgw_waf_rule.blocked_path.revision }

  # Its dry run cannot end before the gateway's first config apply.
  depends_on = [frostmoln_appgw_config_apply.routing]
}

resource "frostmoln_appgw_config_apply" "waf" {
  gateway_id = frostmoln_application_gateway.main.id
  triggers = {
    policy  = frostmoln_appgw_waf_policy_attachment.site.policy_id
    version = frostmoln_appgw_waf_policy_publication.site.version
  }
}
