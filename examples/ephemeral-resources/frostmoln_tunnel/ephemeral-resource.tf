ephemeral "frostmoln_tunnel" "database" {
  remote_host = var.database.host
  remote_port = var.database.port

  ssh {
    host     = var.host
    host_key = var.host_key
  }
}

# For the host and the port of a provider such as postgresql.
locals {
  database_host = ephemeral.frostmoln_tunnel.database.local_host
  database_port = ephemeral.frostmoln_tunnel.database.local_port
}
