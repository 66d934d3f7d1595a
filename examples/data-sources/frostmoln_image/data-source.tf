data "frostmoln_image" "ubuntu" {
  os_distro  = "ubuntu"
  os_version = "24.04"
}
