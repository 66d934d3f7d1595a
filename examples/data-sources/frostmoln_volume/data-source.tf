data "frostmoln_volume" "data" {
  name = "data"
}
