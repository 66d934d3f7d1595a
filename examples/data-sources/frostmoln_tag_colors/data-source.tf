data "frostmoln_tag_colors" "all" {}

output "keys_with_a_color" {
  value = distinct(data.frostmoln_tag_colors.all.rules[*].key)
}
