resource "frostmoln_api_key" "monitoring" {
  name        = "monitoring"
  description = "Reads instances for the dashboard"
  rate_limit  = 120
}

output "api_key" {
  value     = frostmoln_api_key.monitoring.key
  sensitive = true
}
