resource "frostmoln_iam_policy_attachment" "monitoring" {
  policy_id     = frostmoln_iam_policy.read_instances.id
  attachee_type = "api_key"
  attachee_id   = frostmoln_api_key.monitoring.id
}
