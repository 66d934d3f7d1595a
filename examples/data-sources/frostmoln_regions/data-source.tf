data "frostmoln_regions" "all" {}
