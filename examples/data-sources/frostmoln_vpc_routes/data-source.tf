data "frostmoln_vpc_routes" "main" {
  vpc_id = data.frostmoln_vpc.main.id
}
