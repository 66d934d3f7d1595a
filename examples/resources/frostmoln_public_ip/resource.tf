resource "frostmoln_public_ip" "front" {
  tags = { name = "front" }
}
