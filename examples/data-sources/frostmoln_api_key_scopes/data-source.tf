data "frostmoln_api_key_scopes" "all" {}

output "compute_scopes" {
  value = [for one in data.frostmoln_api_key_scopes.all.scopes : one.scope if one.service == "compute"]
}
