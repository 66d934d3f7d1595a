resource "frostmoln_vpc" "kubernetes" {
  name = "kubernetes"
  cidr = "10.80.0.0/16"
}

resource "frostmoln_subnet" "kubernetes" {
  name   = "kubernetes"
  vpc_id = frostmoln_vpc.kubernetes.id
  cidr   = "10.80.1.0/24"
}
