# Puts a secret on a machine. Its value reaches neither state nor a saved plan.

ephemeral "frostmoln_secret" "token" {
  id = var.secret_id
}

# The data source has no value. It gives the version, which may be stored.
data "frostmoln_secret" "token" {
  id = var.secret_id
}

resource "frostmoln_file" "token" {
  destination = "~/.config/app/token"

  # Each new version of the secret writes the file again.
  content_wo         = ephemeral.frostmoln_secret.token.secret_value
  content_wo_version = data.frostmoln_secret.token.current_version

  ssh {
    host             = var.host
    port             = var.port
    user             = var.user
    private_key_path = var.private_key_path
  }
}
