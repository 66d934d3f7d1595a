data "frostmoln_appgw_flavors" "all" {}

output "flavors_with_room" {
  value = [for flavor in data.frostmoln_appgw_flavors.all.flavors : flavor.id if flavor.max_routes >= 50]
}
