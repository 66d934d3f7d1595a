ephemeral "frostmoln_file" "kubeconfig" {
  path = "~/.kube/config"
  wait = "5m"

  ssh {
    host     = var.host
    host_key = var.host_key
  }
}

# An ephemeral value can configure a provider, or go to a write-only argument.
resource "frostmoln_file" "backup" {
  content_wo         = ephemeral.frostmoln_file.kubeconfig.content
  content_wo_version = 1
  destination        = "~/backup/kubeconfig"

  ssh {
    host = var.host
  }
}
