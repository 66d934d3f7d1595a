data "frostmoln_postgres_versions" "all" {}

output "current_versions" {
  value = [for one in data.frostmoln_postgres_versions.all.versions : one.version if one.status == "current"]
}
