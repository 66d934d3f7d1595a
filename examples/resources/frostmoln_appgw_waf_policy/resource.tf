resource "frostmoln_appgw_waf_policy" "shop" {
  gateway_id     = frostmoln_application_gateway.shop.id
  name           = "shop"
  mode           = "block"
  paranoia_level = 2
}
