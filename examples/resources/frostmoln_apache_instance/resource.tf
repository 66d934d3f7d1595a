resource "frostmoln_apache_instance" "blog" {
  name        = "blog"
  version     = "2.4"
  flavor_id   = "web.co1.small"
  storage_gb  = 20
  vpc_id      = frostmoln_vpc.main.id
  subnet_id   = frostmoln_subnet.app.id
  php_enabled = true
  php_version = "8.3"
  public      = true

  # Without this, a public address makes the platform add a gateway of its own.
  depends_on = [frostmoln_gateway.main]
}
