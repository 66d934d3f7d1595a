provider "frostmoln" {
  ssh {
    user             = var.user
    private_key_path = var.private_key_path
  }
}

# file, with state=directory
resource "frostmoln_directory" "data" {
  for_each    = var.servers
  destination = "~/app/data"
  mode        = "0750"
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# synchronize, with delete=true
resource "frostmoln_file" "site" {
  for_each    = var.servers
  source      = "${path.module}/site/"
  destination = "~/app/releases/${var.release}"
  exclude     = [".git/", "*.md"]
  purge       = true
  # Earlier releases stay, so that the link never points at nothing.
  keep_on_destroy = true
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# file, with state=link
resource "frostmoln_symlink" "current" {
  for_each    = var.servers
  destination = "~/app/current"
  target      = frostmoln_file.site[each.key].path
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# template, with --diff
resource "frostmoln_file" "conf" {
  for_each    = var.servers
  content     = templatefile("${path.module}/app.conf.tftpl", { name = each.key, root = "current" })
  destination = "~/app/app.conf"
  validate    = "grep -q '^root = ' %s"
  show_diff   = true
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# blockinfile
resource "frostmoln_file_block" "profile" {
  for_each    = var.servers
  destination = "~/.profile"
  name        = "app"
  content     = "export APP_CONF=$HOME/app/app.conf"
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# command, with creates
resource "frostmoln_remote_exec" "key" {
  for_each   = var.servers
  inline     = ["umask 077", "head -c 32 /dev/urandom > app/data/key"]
  check      = ["test -s app/data/key"]
  depends_on = [frostmoln_directory.data]
  ssh {
    host = each.value.host
    port = each.value.port
  }
}

# A handler that two tasks notify, with serial: 1
resource "frostmoln_remote_exec" "restart" {
  for_each = var.servers
  inline   = ["systemctl --user restart app"]
  serial   = "app"
  triggers = {
    conf    = frostmoln_file.conf[each.key].revision
    release = frostmoln_symlink.current[each.key].revision
  }
  depends_on = [frostmoln_remote_exec.key]
  ssh {
    host = each.value.host
    port = each.value.port
  }
}
