# Run it with: terraform apply -invoke=action.frostmoln_remote_exec.disk_space
action "frostmoln_remote_exec" "disk_space" {
  config {
    inline = ["df -P ."]

    ssh {
      host             = var.host
      port             = var.port
      user             = var.user
      private_key_path = var.private_key_path
    }
  }
}
