resource "frostmoln_mysql_instance" "shop" {
  name       = "shop"
  version    = "8.4"
  flavor_id  = "db.gp1.small"
  storage_gb = 50
  vpc_id     = frostmoln_subnet.app.vpc_id
  subnet_id  = frostmoln_subnet.app.id

  backup_enabled        = true
  backup_retention_days = 60
}
