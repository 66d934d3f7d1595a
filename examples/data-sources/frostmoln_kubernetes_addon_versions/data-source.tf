data "frostmoln_kubernetes_addon_versions" "dns" {
  addon = "external-dns"
}

output "dns_versions" {
  value = data.frostmoln_kubernetes_addon_versions.dns.versions[*].version
}
