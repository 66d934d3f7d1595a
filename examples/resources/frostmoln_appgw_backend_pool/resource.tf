resource "frostmoln_appgw_backend_pool" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  name       = "shop"
  algorithm  = "least_connections"
}
