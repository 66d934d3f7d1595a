resource "frostmoln_bucket_lifecycle_configuration" "uploads" {
  bucket = frostmoln_bucket.uploads.name

  rules = [
    { id = "drafts", enabled = true, prefix = "drafts/", expiration_days = 7 },
    { id = "old-versions", enabled = true, noncurrent_version_expiration_days = 90 },
  ]
}
