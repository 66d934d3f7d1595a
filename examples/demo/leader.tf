# The mock's machines do not boot, so `make demo` points this at an sshd on loopback.
# On the real cloud, the host would be the leader's public IP.
variable "leader" {
  type = object({ host = string, port = number, user = string, private_key_path = string })
}

provider "frostmoln" {
  ssh {
    port             = var.leader.port
    user             = var.leader.user
    private_key_path = var.leader.private_key_path
  }
}

resource "frostmoln_file" "settings" {
  source      = "${path.module}/files/cluster.conf"
  destination = "~/cluster/"

  ssh {
    host = var.leader.host
  }

  depends_on = [frostmoln_instance.node]
}

resource "frostmoln_file" "followers" {
  content = templatefile("${path.module}/files/followers.tftpl", {
    followers = { for name, node in frostmoln_instance.node : name => node.private_ip if name != "leader" }
  })
  destination = "~/cluster/followers"

  ssh {
    host = var.leader.host
  }
}

resource "frostmoln_remote_exec" "start" {
  script = "${path.module}/files/start.sh"
  triggers = {
    settings  = frostmoln_file.settings.revision
    followers = frostmoln_file.followers.revision
  }

  ssh {
    host = var.leader.host
  }
}

output "leader_says" {
  value = frostmoln_remote_exec.start.stdout
}
