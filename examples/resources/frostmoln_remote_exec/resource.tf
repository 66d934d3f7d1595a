resource "frostmoln_remote_exec" "release" {
  inline = [
    "mkdir -p releases",
    "echo \"$RELEASE\" > releases/current",
    "uname -s",
  ]
  environment = { RELEASE = "1.4.2" }
  on_destroy  = ["rm -f releases/current"]

  timeouts {
    create = "5m"
  }

  ssh {
    host             = var.host
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}

output "system" {
  value = trimspace(frostmoln_remote_exec.release.stdout)
}
