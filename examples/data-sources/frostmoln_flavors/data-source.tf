data "frostmoln_flavors" "general" {
  category = "general"
}
