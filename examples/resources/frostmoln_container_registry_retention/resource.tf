resource "frostmoln_container_registry_retention" "main" {
  keep_last_tagged           = 50
  delete_untagged_after_days = 14

  depends_on = [frostmoln_container_registry.main]
}
