# A leader and two followers on a network of their own.

data "frostmoln_flavor" "small" {
  name = "gp1.small"
}

data "frostmoln_image" "ubuntu" {
  name = "ubuntu-24.04"
}

resource "frostmoln_vpc" "demo" {
  name = "demo"
  cidr = "10.0.0.0/16"
}

resource "frostmoln_subnet" "demo" {
  name   = "demo"
  vpc_id = frostmoln_vpc.demo.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "demo" {
  vpc_id                        = frostmoln_vpc.demo.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_security_group" "ssh" {
  name = "demo-ssh"
}

resource "frostmoln_security_group_rule" "ssh" {
  security_group_id = frostmoln_security_group.ssh.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 22
  port_range_max    = 22
  remote_cidr       = "0.0.0.0/0"
}

variable "public_key" {
  type = string
}

resource "frostmoln_ssh_key" "demo" {
  name       = "demo"
  public_key = var.public_key
}

resource "frostmoln_instance" "node" {
  for_each = toset(["leader", "follower-1", "follower-2"])

  name            = each.key
  flavor_id       = data.frostmoln_flavor.small.id
  image_id        = data.frostmoln_image.ubuntu.id
  vpc_id          = frostmoln_vpc.demo.id
  subnet_id       = frostmoln_subnet.demo.id
  security_groups = [frostmoln_security_group.ssh.id]
  ssh_key_names   = [frostmoln_ssh_key.demo.name]
  tags            = { role = split("-", each.key)[0] }

  user_data_wo         = provider::frostmoln::cloud_config({ hostname = each.key, packages = ["chrony"] })
  user_data_wo_version = "1"

  # The first boot installs a package, which needs the gateway.
  depends_on = [frostmoln_gateway.demo]
}
