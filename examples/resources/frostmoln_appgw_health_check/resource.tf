resource "frostmoln_appgw_health_check" "shop" {
  gateway_id = frostmoln_application_gateway.shop.id
  pool_id    = frostmoln_appgw_backend_pool.shop.id
  path       = "/healthz"
}
