data "frostmoln_container_registry" "main" {}

output "registry_host" {
  value = data.frostmoln_container_registry.main.endpoint
}
