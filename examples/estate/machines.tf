# The web machines keep no data, so a new image rolls them all in one apply. See docs/guides/rolling-machines.md.

variable "image_id" {
  description = "Image of the web machines. It must start the shop on port 8080."
  type        = string
}

variable "machines" {
  description = "How many web machines there are."
  type        = number
  default     = 3
}

variable "ready_command" {
  description = "Runs on a new machine, and ends once that can take traffic."
  type        = string
  default     = "until curl -fsS http://localhost:8080/healthz; do sleep 2; done"
}

resource "frostmoln_instance" "web" {
  count = var.machines

  # The old and the new machine run side by side, and names are unique in a VPC.
  name            = "web-${count.index}-${substr(sha1(var.image_id), 0, 6)}"
  flavor_id       = "gp1.small"
  image_id        = var.image_id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.main.id
  security_groups = [frostmoln_security_group.machines.id]
  ssh_key_names   = [frostmoln_ssh_key.admin.name]

  lifecycle {
    create_before_destroy = true
  }
}

resource "frostmoln_remote_exec" "ready" {
  count  = var.machines
  inline = [var.ready_command]

  ssh {
    host    = coalesce(var.ssh.host, frostmoln_instance.web[count.index].private_ip)
    port    = var.ssh.port
    host_id = frostmoln_instance.web[count.index].id
  }

  timeouts {
    create = "10m"
  }

  depends_on = [frostmoln_security_group_rule.ssh]

  lifecycle {
    create_before_destroy = true
  }
}
