data "frostmoln_flavor" "small" {
  name = "gp1.small"
}
