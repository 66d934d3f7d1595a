resource "frostmoln_volume" "restored" {
  name        = "restored"
  snapshot_id = frostmoln_snapshot.before_upgrade.id
  size_gb     = frostmoln_snapshot.before_upgrade.min_volume_size_gb
}
