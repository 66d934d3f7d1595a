data "frostmoln_kubernetes_flavors" "all" {}

output "node_flavors" {
  value = data.frostmoln_kubernetes_flavors.all.flavors[*].id
}
