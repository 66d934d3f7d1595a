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

  # The same modes from every checkout, whatever its umask.
  normalize_modes = true

  ssh {
    host = var.host
  }
}

resource "frostmoln_file" "settings" {
  content     = yamlencode({ root = frostmoln_file.site.path })
  destination = "~/.config/site/settings.yaml"
  mode        = "0640"
  validate    = "grep -q root %s"
  on_change   = ["touch .config/site/reload"]

  ssh {
    host = var.host
  }
}
