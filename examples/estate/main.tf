# A small shop, as the guides change it: web machines behind a load balancer and an application gateway,
# workers with data volumes, a database and credentials. This file has what they share.

provider "frostmoln" {
  apply_gateway_changes = true

  ssh {
    user             = var.ssh.user
    private_key_path = var.ssh.private_key_path
  }
}

variable "ssh" {
  description = "How Terraform logs in to the machines. Without a host, it connects to each one's private address."
  type = object({
    user             = optional(string, "ubuntu")
    private_key_path = optional(string, "~/.ssh/id_ed25519")
    host             = optional(string)
    port             = optional(number)
  })
  default = {}
}

resource "frostmoln_vpc" "main" {
  name = "shop"
  cidr = "10.0.0.0/16"
}

resource "frostmoln_subnet" "main" {
  name   = "shop"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_security_group" "machines" {
  name   = "shop-machines"
  vpc_id = frostmoln_vpc.main.id
}

resource "frostmoln_security_group_rule" "ssh" {
  security_group_id = frostmoln_security_group.machines.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 22
  port_range_max    = 22
  remote_cidr       = frostmoln_vpc.main.cidr
}

resource "frostmoln_ssh_key" "admin" {
  name       = "shop-admin"
  public_key = trimspace(file("${var.ssh.private_key_path}.pub"))
}
