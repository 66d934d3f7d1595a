resource "frostmoln_dns_zone" "main" {
  name  = "example.com."
  email = "hostmaster@example.com"
}

output "name_servers" {
  value = frostmoln_dns_zone.main.name_servers
}
