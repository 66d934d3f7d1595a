resource "frostmoln_container_registry_credential" "ci" {
  name       = "ci"
  capability = "push"

  depends_on = [frostmoln_container_registry.main]
}
