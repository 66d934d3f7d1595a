resource "frostmoln_postgres_instance" "orders" {
  name       = "orders"
  version    = "17"
  flavor_id  = "db.gp1.small"
  storage_gb = 50
  vpc_id     = frostmoln_subnet.app.vpc_id
  subnet_id  = frostmoln_subnet.app.id

  backup_enabled = true
  pitr_enabled   = true
  extensions     = ["pg_trgm"]
}

# A copy of it, from a backup. For a moment in time, set point_in_time in place of backup_id.
resource "frostmoln_postgres_instance" "orders_copy" {
  name       = "orders-copy"
  version    = frostmoln_postgres_instance.orders.version
  flavor_id  = frostmoln_postgres_instance.orders.flavor_id
  storage_gb = frostmoln_postgres_instance.orders.storage_gb
  vpc_id     = frostmoln_postgres_instance.orders.vpc_id
  subnet_id  = frostmoln_postgres_instance.orders.subnet_id

  restore_from = {
    source_instance_id = frostmoln_postgres_instance.orders.id
    backup_id          = frostmoln_postgres_backup.before_migration.id
  }

  timeouts {
    create = "6h"
  }
}
