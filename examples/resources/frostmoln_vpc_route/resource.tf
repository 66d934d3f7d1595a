resource "frostmoln_vpc_route" "office" {
  vpc_id      = frostmoln_vpc.main.id
  destination = "192.168.0.0/24"
  next_hop    = frostmoln_instance.web.private_ip
}
