resource "frostmoln_dns_record" "www" {
  zone_id = frostmoln_dns_zone.main.id
  name    = "www"
  type    = "A"
  ttl     = 300
  records = ["192.0.2.10", "192.0.2.11"]
}

resource "frostmoln_dns_record" "certificate_authority" {
  zone_id = frostmoln_dns_zone.main.id
  name    = "@"
  type    = "CAA"
  records = ["0 issue \"letsencrypt.org\""]
}
