data "frostmoln_messaging_user" "worker" {
  instance_id = frostmoln_messaging_instance.events.id
  name        = "worker"
}
