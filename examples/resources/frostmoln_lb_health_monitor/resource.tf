resource "frostmoln_lb_health_monitor" "servers" {
  load_balancer_id = frostmoln_load_balancer.storefront.id
  pool_id          = frostmoln_lb_pool.servers.id
  type             = "http"
  url_path         = "/healthz"
  expected_codes   = "200-299"
}
