data "frostmoln_kubernetes_tiers" "all" {}

output "highly_available_tiers" {
  value = [for tier in data.frostmoln_kubernetes_tiers.all.tiers : tier.key if tier.ha_enabled]
}
