resource "frostmoln_postgres_instance" "orders" {
  name           = "orders"
  version        = "17"
  flavor_id      = "db.gp1.small"
  storage_gb     = 20
  vpc_id         = frostmoln_vpc.main.id
  subnet_id      = frostmoln_subnet.main.id
  backup_enabled = true
}
