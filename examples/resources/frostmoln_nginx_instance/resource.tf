resource "frostmoln_nginx_instance" "site" {
  name       = "site"
  version    = "1.31"
  flavor_id  = "web.co1.small"
  storage_gb = 10
  vpc_id     = frostmoln_vpc.main.id
  subnet_id  = frostmoln_subnet.app.id
  config     = { gzip = "true", spaFallback = "true" }
}
