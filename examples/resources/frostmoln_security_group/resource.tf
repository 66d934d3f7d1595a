resource "frostmoln_security_group" "web" {
  name        = "web"
  description = "Public web servers"
}
