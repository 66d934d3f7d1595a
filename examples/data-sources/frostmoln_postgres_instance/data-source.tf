data "frostmoln_postgres_instance" "orders" {
  name = "orders"
}

output "orders_host" {
  value = data.frostmoln_postgres_instance.orders.hostname
}
