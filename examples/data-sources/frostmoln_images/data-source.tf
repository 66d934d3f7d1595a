data "frostmoln_images" "ubuntu" {
  name_regex = "^ubuntu-2[24]"
}
