resource "frostmoln_workload_identity_binding" "reports" {
  cluster_id      = frostmoln_kubernetes_cluster.platform.id
  namespace       = "reports"
  service_account = "exporter"
}
