resource "frostmoln_container_registry" "main" {}
