resource "frostmoln_postgres_read_replica" "reports" {
  instance_id = frostmoln_postgres_instance.orders.id
  name        = "orders-reports"
}
