resource "frostmoln_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
}
