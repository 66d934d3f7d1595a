# A k3s server from nothing: the machine and its address are here, and what happens on it is in k3s.tf.

variable "private_key_path" {
  description = "Its public half must be beside it, in a .pub file."
  type        = string
  default     = "~/.ssh/id_ed25519"
}

variable "admin_cidr" {
  description = "The addresses that may log in, such as 198.51.100.7/32."
  type        = string
}

resource "frostmoln_vpc" "main" {
  name = "k3s"
  cidr = "10.0.0.0/16"
}

resource "frostmoln_subnet" "main" {
  name   = "k3s"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_security_group" "server" {
  name = "k3s-server"
}

resource "frostmoln_security_group_rule" "ssh" {
  security_group_id = frostmoln_security_group.server.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 22
  port_range_max    = 22
  remote_cidr       = var.admin_cidr
}

resource "frostmoln_ssh_key" "admin" {
  name       = "k3s-admin"
  public_key = trimspace(file("${var.private_key_path}.pub"))
}

data "frostmoln_image" "ubuntu" {
  os_distro  = "ubuntu"
  os_version = "24.04"
}

resource "frostmoln_instance" "server" {
  name            = "k3s-server"
  flavor_id       = "gp1.small"
  image_id        = data.frostmoln_image.ubuntu.id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.main.id
  security_groups = [frostmoln_security_group.server.id]
  ssh_key_names   = [frostmoln_ssh_key.admin.name]

  # A change of user data replaces the machine, so it only installs. Settings come later, over SSH.
  user_data = provider::frostmoln::cloud_config({
    runcmd = ["curl -sfL https://get.k3s.io | INSTALL_K3S_SKIP_START=true sh -"]
  })

  # The first boot downloads k3s, and SSH must get through from before the first file until after the last.
  depends_on = [frostmoln_gateway.main, frostmoln_security_group_rule.ssh]
}

resource "frostmoln_public_ip" "server" {}

resource "frostmoln_public_ip_association" "server" {
  public_ip_id = frostmoln_public_ip.server.id
  instance_id  = frostmoln_instance.server.id
}
