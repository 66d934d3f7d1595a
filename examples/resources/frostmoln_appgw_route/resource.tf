resource "frostmoln_appgw_route" "shop" {
  gateway_id      = frostmoln_application_gateway.shop.id
  listener_id     = frostmoln_appgw_listener.shop.id
  backend_pool_id = frostmoln_appgw_backend_pool.shop.id
  name            = "shop"
  host            = "shop.example.com"
  priority        = 10
}
