data "frostmoln_kubernetes_versions" "all" {}

output "default_version" {
  value = one([for row in data.frostmoln_kubernetes_versions.all.versions : row.version if row.is_default])
}
