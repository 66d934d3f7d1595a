data "frostmoln_image" "ubuntu" {
  name = "ubuntu-24.04"
}
