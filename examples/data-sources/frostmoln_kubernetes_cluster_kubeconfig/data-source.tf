data "frostmoln_kubernetes_cluster_kubeconfig" "platform" {
  name = "platform"
}

output "kubeconfig" {
  value     = data.frostmoln_kubernetes_cluster_kubeconfig.platform.kubeconfig
  sensitive = true
}
