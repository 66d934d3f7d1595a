data "frostmoln_container_registry_artifacts" "app" {
  repository = "team/app"
}

output "tags" {
  value = flatten(data.frostmoln_container_registry_artifacts.app.artifacts[*].tags)
}
