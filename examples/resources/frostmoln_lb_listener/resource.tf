resource "frostmoln_lb_listener" "http" {
  load_balancer_id = frostmoln_load_balancer.storefront.id
  name             = "http"
  protocol         = "http"
  protocol_port    = 80
  allowed_cidrs    = ["0.0.0.0/0"]
  insert_headers   = { "X-Forwarded-For" = "true" }
}
