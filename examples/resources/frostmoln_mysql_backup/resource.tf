resource "frostmoln_mysql_backup" "before_migration" {
  instance_id = frostmoln_mysql_instance.shop.id
  name        = "before-migration"
}
