data "frostmoln_nginx_instance" "site" {
  id = frostmoln_nginx_instance.site.id
}
