data "frostmoln_database_types" "all" {}

output "versions_by_type" {
  value = { for one in data.frostmoln_database_types.all.types : one.type => one.versions[*].version }
}
