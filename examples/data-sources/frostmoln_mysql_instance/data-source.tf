data "frostmoln_mysql_instance" "shop" {
  name = "shop"
}

output "shop_host" {
  value = data.frostmoln_mysql_instance.shop.hostname
}
