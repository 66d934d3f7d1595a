resource "frostmoln_mysql_read_replica" "reports" {
  instance_id = frostmoln_mysql_instance.shop.id
  name        = "shop-reports"
}
