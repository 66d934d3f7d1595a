data "frostmoln_bucket" "uploads" {
  name = "shop-uploads"
}

output "stored_bytes" {
  value = data.frostmoln_bucket.uploads.total_size
}
