# The shop's key to its bucket. See docs/guides/rotating-credentials.md.

variable "reload_command" {
  description = "Runs on each web machine, and ends once the shop uses the current key."
  type        = string
  default     = "sudo systemctl reload shop"
}

resource "frostmoln_bucket" "uploads" {
  name = "shop-uploads"
}

resource "frostmoln_s3_credential" "shop" {
  name            = "shop"
  allowed_buckets = [frostmoln_bucket.uploads.name]
  allowed_actions = ["s3:GetObject", "s3:PutObject"]

  lifecycle {
    create_before_destroy = true
  }
}

resource "frostmoln_secret" "s3" {
  name = "shop/s3"
  secret_value_wo = jsonencode({
    access_key_id     = frostmoln_s3_credential.shop.id
    secret_access_key = frostmoln_s3_credential.shop.secret_access_key
  })
  secret_value_wo_version = frostmoln_s3_credential.shop.id
}

resource "frostmoln_remote_exec" "reload" {
  count    = var.machines
  inline   = [var.reload_command]
  triggers = { key = frostmoln_secret.s3.current_version }

  ssh {
    host    = coalesce(var.ssh.host, frostmoln_instance.web[count.index].private_ip)
    port    = var.ssh.port
    host_id = frostmoln_instance.web[count.index].id
  }

  depends_on = [frostmoln_remote_exec.ready]
}
