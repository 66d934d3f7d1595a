resource "frostmoln_bucket" "uploads" {
  name       = "shop-uploads"
  versioning = "enabled"
}
