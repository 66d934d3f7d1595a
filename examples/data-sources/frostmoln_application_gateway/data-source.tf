data "frostmoln_application_gateway" "shop" {
  name = "shop"
}

output "address" {
  value = data.frostmoln_application_gateway.shop.public_ip
}
