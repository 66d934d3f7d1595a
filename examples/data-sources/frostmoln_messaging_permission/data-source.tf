data "frostmoln_messaging_permission" "worker" {
  instance_id = frostmoln_messaging_instance.events.id
  user        = "worker"
  vhost       = "orders"
}
