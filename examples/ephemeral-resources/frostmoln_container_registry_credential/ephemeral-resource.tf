ephemeral "frostmoln_container_registry_credential" "charts" {
  capability = "pull"

  depends_on = [frostmoln_container_registry.main]
}

locals {
  # Give this to the helm provider as `registries = [local.registry_login]`.
  registry_login = {
    url      = "oci://${ephemeral.frostmoln_container_registry_credential.charts.endpoint}"
    username = ephemeral.frostmoln_container_registry_credential.charts.username
    password = ephemeral.frostmoln_container_registry_credential.charts.secret
  }
}
