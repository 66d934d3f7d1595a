resource "frostmoln_launch_template" "worker" {
  name               = "worker"
  flavor_id          = "gp1.small"
  image_id           = frostmoln_image.appliance.id
  vpc_id             = frostmoln_vpc.main.id
  ssh_key_ids        = [frostmoln_ssh_key.deploy.name]
  security_group_ids = [frostmoln_security_group.web.id]

  # Never stored. Raise the version to send a new document.
  user_data_wo         = provider::frostmoln::cloud_config({ runcmd = ["systemctl start worker"] })
  user_data_wo_version = "1"
}
