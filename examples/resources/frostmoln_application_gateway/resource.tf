resource "frostmoln_application_gateway" "shop" {
  name      = "shop"
  flavor_id = "agw.co1.medium"
  vpc_id    = frostmoln_vpc.shop.id
  subnet_id = frostmoln_subnet.shop.id
}
