resource "frostmoln_appgw_listener" "shop" {
  gateway_id             = frostmoln_application_gateway.shop.id
  name                   = "https"
  protocol               = "https"
  port                   = 443
  default_certificate_id = frostmoln_appgw_certificate.shop.id
}
