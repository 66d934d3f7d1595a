variable "router" {
  description = "An instance that does not set security_groups itself, and one of its ports."
  type        = object({ instance_id = string, port_id = string })
}

resource "frostmoln_instance_port_security_groups" "outside" {
  instance_id     = var.router.instance_id
  port_id         = var.router.port_id
  security_groups = [frostmoln_security_group.web.id]
}
