data "frostmoln_image" "base" {
  os_distro  = "ubuntu"
  os_version = "24.04"
}

resource "frostmoln_instance" "web" {
  name            = "web"
  flavor_id       = "gp1.small"
  image_id        = data.frostmoln_image.base.id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.app.id
  security_groups = [frostmoln_security_group.web.id]
  ssh_key_names   = [frostmoln_ssh_key.deploy.name]
  tags            = { role = "web" }

  # Never stored. Raise the version to replace the machine with a new document.
  user_data_wo         = provider::frostmoln::cloud_config({ packages = ["nginx"] })
  user_data_wo_version = "1"

  # The first boot installs a package, which needs the gateway.
  depends_on = [frostmoln_gateway.main]
}
