resource "frostmoln_vpc" "shop" {
  name = "shop"
  cidr = "10.80.0.0/16"
}

resource "frostmoln_subnet" "shop" {
  name   = "shop"
  vpc_id = frostmoln_vpc.shop.id
  cidr   = "10.80.1.0/24"
}

resource "frostmoln_security_group" "shop" {
  name   = "shop"
  vpc_id = frostmoln_vpc.shop.id
}
