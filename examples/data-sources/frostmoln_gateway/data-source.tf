data "frostmoln_gateway" "main" {
  vpc_id = data.frostmoln_vpc.main.id
}
