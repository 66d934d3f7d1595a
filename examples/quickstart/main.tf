terraform {
  required_providers {
    frostmoln = { source = "frostmoln/frostmoln" }
  }
}

data "frostmoln_image" "ubuntu" {
  os_distro  = "ubuntu"
  os_version = "24.04"
}

resource "frostmoln_instance" "web" {
  name      = "web"
  flavor_id = "gp1.small"
  image_id  = data.frostmoln_image.ubuntu.id
  user_data = provider::frostmoln::cloud_config({ runcmd = ["echo hello > /etc/motd"] })
}

output "address" {
  value = frostmoln_instance.web.private_ip
}
