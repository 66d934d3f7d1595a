resource "frostmoln_appgw_backend_authorization" "shop" {
  gateway_id        = frostmoln_application_gateway.shop.id
  pool_id           = frostmoln_appgw_backend_pool.shop.id
  backend_id        = frostmoln_appgw_backend.shop.id
  security_group_id = frostmoln_security_group.shop.id
}
