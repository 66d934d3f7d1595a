data "frostmoln_security_group_rules" "web" {
  security_group_id = data.frostmoln_security_group.web.id
}
