data "frostmoln_public_ip" "front" {
  address = frostmoln_public_ip.front.address
}
