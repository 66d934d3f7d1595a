resource "frostmoln_appgw_backend" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  pool_id    = frostmoln_appgw_backend_pool.shop.id
  address    = "10.80.1.20"
  port       = 8080
}
