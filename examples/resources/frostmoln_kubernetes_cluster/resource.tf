resource "frostmoln_kubernetes_cluster" "platform" {
  name      = "platform"
  vpc_id    = frostmoln_vpc.kubernetes.id
  subnet_id = frostmoln_subnet.kubernetes.id
  version   = "1.35"
  addons    = ["external-secrets"]

  initial_node_pool = {
    flavor_id  = "k8s.gp1.medium"
    node_count = 2
  }

  maintenance_window = {
    days           = ["sun"]
    start_time     = "02:00"
    duration_hours = 6
    time_zone      = "Europe/Stockholm"
  }

  retained_volumes_on_destroy = "keep"
  store_kubeconfig            = false
}
