resource "frostmoln_messaging_vhost" "orders" {
  instance_id = frostmoln_messaging_instance.events.id
  name        = "orders"
}
