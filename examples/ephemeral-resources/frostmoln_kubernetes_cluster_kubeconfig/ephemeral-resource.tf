ephemeral "frostmoln_kubernetes_cluster_kubeconfig" "platform" {
  id = frostmoln_kubernetes_cluster.platform.id
}

locals {
  # Give this to the helm provider as `kubernetes = local.cluster_login`.
  # The kubernetes provider takes the same five arguments.
  cluster_login = {
    host                   = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.platform.host
    cluster_ca_certificate = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.platform.cluster_ca_certificate
    client_certificate     = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.platform.client_certificate
    client_key             = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.platform.client_key
    token                  = ephemeral.frostmoln_kubernetes_cluster_kubeconfig.platform.token
  }
}
