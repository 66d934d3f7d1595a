data "frostmoln_volume_tiers" "all" {}
