data "frostmoln_vpc" "main" {
  name = "main"
}
