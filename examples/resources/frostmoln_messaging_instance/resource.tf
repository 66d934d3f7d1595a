resource "frostmoln_messaging_instance" "events" {
  name      = "events"
  flavor_id = "mq.gp1.small"
  vpc_id    = frostmoln_subnet.app.vpc_id
  subnet_id = frostmoln_subnet.app.id
}
