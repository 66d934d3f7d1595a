resource "frostmoln_messaging_permission" "worker" {
  instance_id = frostmoln_messaging_instance.events.id
  user        = frostmoln_messaging_user.worker.name
  vhost       = frostmoln_messaging_vhost.orders.name

  configure = "^$"
  write     = "^$"
  read      = "^orders\\."
}
