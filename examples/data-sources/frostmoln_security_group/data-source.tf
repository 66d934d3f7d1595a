data "frostmoln_security_group" "web" {
  name = "web"
}
