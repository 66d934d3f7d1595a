resource "frostmoln_public_ip_association" "front" {
  public_ip_id = frostmoln_public_ip.front.id
  instance_id  = frostmoln_instance.web.id
  depends_on   = [frostmoln_gateway.main]
}
