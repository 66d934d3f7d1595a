data "frostmoln_database_engines" "all" {}

output "engines" {
  value = data.frostmoln_database_engines.all.engines[*].engine
}
