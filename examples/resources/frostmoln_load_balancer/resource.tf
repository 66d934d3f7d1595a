resource "frostmoln_public_ip" "storefront" {}

resource "frostmoln_load_balancer" "storefront" {
  name         = "storefront"
  vpc_id       = frostmoln_subnet.app.vpc_id
  subnet_id    = frostmoln_subnet.app.id
  scheme       = "public"
  public_ip_id = frostmoln_public_ip.storefront.id

  depends_on = [frostmoln_gateway.main]
}
