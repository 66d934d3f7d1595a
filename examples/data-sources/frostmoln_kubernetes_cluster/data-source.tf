data "frostmoln_kubernetes_cluster" "platform" {
  name = "platform"
}

output "endpoint" {
  value = data.frostmoln_kubernetes_cluster.platform.endpoint
}
