data "frostmoln_messaging_instance" "events" {
  id = frostmoln_messaging_instance.events.id
}
