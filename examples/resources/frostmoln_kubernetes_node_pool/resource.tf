resource "frostmoln_kubernetes_node_pool" "batch" {
  cluster_id = frostmoln_kubernetes_cluster.platform.id
  name       = "batch"
  flavor_id  = "k8s.gp1.medium"
  node_count = 3
  labels     = { "example.com/role" = "batch" }
  taints     = [{ key = "batch", effect = "NoSchedule" }]
}
