ephemeral "frostmoln_messaging_user" "worker" {
  id = frostmoln_messaging_user.worker.id
}

locals {
  # For a write-only argument, or the settings of another provider.
  worker_url = format(
    "amqps://worker:%s@%s:%d/orders",
    urlencode(ephemeral.frostmoln_messaging_user.worker.password),
    ephemeral.frostmoln_messaging_user.worker.host,
    ephemeral.frostmoln_messaging_user.worker.amqps_port,
  )
}
