resource "frostmoln_snapshot" "before_upgrade" {
  name      = "before-upgrade"
  volume_id = frostmoln_volume.data.id
}
