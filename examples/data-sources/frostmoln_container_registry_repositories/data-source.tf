data "frostmoln_container_registry_repositories" "all" {}

output "repositories" {
  value = data.frostmoln_container_registry_repositories.all.repositories[*].name
}
