data "frostmoln_kubernetes_cluster_addons" "platform" {
  cluster_id = frostmoln_kubernetes_cluster.platform.id
}

output "addons" {
  value = data.frostmoln_kubernetes_cluster_addons.platform.addons
}
