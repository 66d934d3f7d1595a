# terraform apply -invoke=action.frostmoln_instance_power.restart
action "frostmoln_instance_power" "restart" {
  config {
    instance_id = frostmoln_instance.web.id
    operation   = "restart"
  }
}
