data "frostmoln_dns_zone" "main" {
  name = "example.com"
}
