data "frostmoln_kubernetes_addons" "all" {}

output "offered_addons" {
  value = [for addon in data.frostmoln_kubernetes_addons.all.addons : addon.key if !addon.disabled]
}
