resource "frostmoln_lb_member" "servers" {
  for_each = toset(["10.0.1.201", "10.0.1.202"])

  load_balancer_id = frostmoln_load_balancer.storefront.id
  pool_id          = frostmoln_lb_pool.servers.id
  address          = each.key
  protocol_port    = 8080
}
