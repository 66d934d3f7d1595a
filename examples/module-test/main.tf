variable "flavor" {
  type    = string
  default = "gp1.small"
}

data "frostmoln_image" "ubuntu" {
  name = "ubuntu-24.04"
}

resource "frostmoln_instance" "web" {
  name      = "web"
  flavor_id = var.flavor
  image_id  = data.frostmoln_image.ubuntu.id
}

output "id" {
  value = frostmoln_instance.web.id
}
