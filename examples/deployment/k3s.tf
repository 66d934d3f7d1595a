provider "frostmoln" {
  ssh {
    user                = "ubuntu"
    private_key_path    = var.private_key_path
    wait_for_cloud_init = true
    timeout             = "10m"
  }
}

resource "frostmoln_file" "config" {
  content     = yamlencode({ tls-san = [frostmoln_public_ip.server.address] })
  destination = "/etc/rancher/k3s/config.yaml"
  sudo        = true
  on_change   = ["systemctl restart k3s"]

  ssh {
    host    = frostmoln_public_ip.server.address
    host_id = frostmoln_public_ip_association.server.instance_id
  }
}

data "frostmoln_file" "token" {
  path = "/var/lib/rancher/k3s/server/node-token"
  sudo = true
  wait = "2m"

  ssh {
    host     = frostmoln_public_ip.server.address
    host_key = frostmoln_file.config.host_key_fingerprint
  }
}

output "address" {
  value = frostmoln_public_ip.server.address
}

output "join_token" {
  value     = trimspace(data.frostmoln_file.token.content)
  sensitive = true
}
