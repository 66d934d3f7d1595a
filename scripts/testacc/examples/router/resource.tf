# The instance and the port that the example of frostmoln_instance_port_security_groups takes as a variable.

resource "frostmoln_security_group" "router" {
  name = "router"
}

resource "frostmoln_instance" "router" {
  name            = "router"
  flavor_id       = frostmoln_instance.web.flavor_id
  image_id        = frostmoln_instance.web.image_id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.app.id
  security_groups = [frostmoln_security_group.router.id]

  # An instance in a subnet must start with a group. After that, the example sets the port's groups.
  lifecycle {
    ignore_changes = [security_groups]
  }
}

resource "frostmoln_public_ip" "router" {}

# No other resource or data source gives the ID of an instance's port.
resource "frostmoln_public_ip_association" "router" {
  public_ip_id = frostmoln_public_ip.router.id
  instance_id  = frostmoln_instance.router.id
  depends_on   = [frostmoln_gateway.main]
}
