data "frostmoln_valkey_instance" "pages" {
  id = frostmoln_valkey_instance.pages.id
}
