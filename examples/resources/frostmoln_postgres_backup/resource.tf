resource "frostmoln_postgres_backup" "before_migration" {
  instance_id = frostmoln_postgres_instance.orders.id
  name        = "before-migration"
}
