resource "frostmoln_bucket_cors_configuration" "uploads" {
  bucket = frostmoln_bucket.uploads.name

  rules = [{
    allowed_origins = ["https://shop.example.com"]
    allowed_methods = ["GET", "PUT"]
    allowed_headers = ["*"]
    max_age_seconds = 3600
  }]
}
