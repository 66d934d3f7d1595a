resource "frostmoln_tag_color" "production" {
  key   = "environment"
  value = "production"
  color = "#c0392b"
}

# Any other value of that key.
resource "frostmoln_tag_color" "environment" {
  key   = "environment"
  color = "#7f8c8d"
}
