resource "frostmoln_postgres_instance" "orders" {
  name           = "orders"
  version        = "17"
  flavor_id      = "db.gp1.small"
  storage_gb     = 20
  vpc_id         = frostmoln_vpc.main.id
  subnet_id      = frostmoln_subnet.main.id
  backup_enabled = true
}

resource "frostmoln_postgres_backup" "orders" {
  name        = "before-migration"
  instance_id = frostmoln_postgres_instance.orders.id
}

output "database_host" {
  value = frostmoln_postgres_instance.orders.hostname
}
