data "frostmoln_load_balancer" "storefront" {
  name = "storefront"
}

output "storefront_address" {
  value = data.frostmoln_load_balancer.storefront.public_ip_address
}
