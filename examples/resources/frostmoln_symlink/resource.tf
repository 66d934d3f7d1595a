provider "frostmoln" {
  ssh {
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}

resource "frostmoln_symlink" "current" {
  destination = "~/app/current"
  target      = "releases/1.4.2"
  on_change   = ["touch app/restart"]

  ssh {
    host = var.host
  }
}
