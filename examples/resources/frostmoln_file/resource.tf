provider "frostmoln" {
  ssh {
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}

# The trailing slash copies what is in the directory.
resource "frostmoln_file" "site" {
  source      = "${path.module}/site/"
  destination = "~/www"

  ssh {
    host = var.host
  }
}

resource "frostmoln_file" "settings" {
  content     = yamlencode({ root = frostmoln_file.site.path })
  destination = "~/.config/site/settings.yaml"
  mode        = "0640"

  ssh {
    host = var.host
  }
}
