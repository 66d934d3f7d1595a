provider "frostmoln" {
  ssh {
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}

resource "frostmoln_file_block" "editor" {
  destination = "~/.profile"
  name        = "editor"
  create_file = true
  validate    = "sh -n %s"

  content = <<-EOT
    export EDITOR=vi
    export PAGER=less
  EOT

  ssh {
    host = var.host
  }
}
