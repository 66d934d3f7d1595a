provider "frostmoln" {
  ssh {
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}

resource "frostmoln_directory" "uploads" {
  destination = "~/app/uploads"
  mode        = "0750"

  ssh {
    host = var.host
  }
}
