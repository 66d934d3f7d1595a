data "frostmoln_subnet" "app" {
  name   = "app"
  vpc_id = data.frostmoln_vpc.main.id
}
