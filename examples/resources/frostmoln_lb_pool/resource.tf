resource "frostmoln_lb_pool" "servers" {
  load_balancer_id = frostmoln_load_balancer.storefront.id
  listener_id      = frostmoln_lb_listener.http.id
  name             = "servers"
  protocol         = "http"
  lb_algorithm     = "least_connections"

  session_persistence = { type = "HTTP_COOKIE" }
}
