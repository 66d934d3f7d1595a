data "frostmoln_instance" "web" {
  id = frostmoln_instance.web.id
}
