resource "frostmoln_volume" "data" {
  name    = "data"
  size_gb = 50
}
