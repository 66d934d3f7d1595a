# A machine with a volume, and a snapshot of it. docs/guides/restoring.md restores that.

resource "frostmoln_instance" "reports" {
  name            = "reports"
  flavor_id       = "gp1.small"
  image_id        = data.frostmoln_image.debian.id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.main.id
  security_groups = [frostmoln_security_group.machines.id]
}

data "frostmoln_image" "debian" {
  os_distro  = "debian"
  os_version = "12"
}

resource "frostmoln_volume" "reports" {
  name    = "reports"
  size_gb = 50
}

resource "frostmoln_volume_attachment" "reports" {
  volume_id   = frostmoln_volume.reports.id
  instance_id = frostmoln_instance.reports.id
}

resource "frostmoln_snapshot" "reports" {
  name      = "before-upgrade"
  volume_id = frostmoln_volume.reports.id
}
