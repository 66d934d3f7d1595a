resource "frostmoln_bucket" "uploads" {
  name = "shop-uploads"
}

resource "frostmoln_s3_credential" "shop" {
  name            = "shop"
  allowed_buckets = [frostmoln_bucket.uploads.name]
  allowed_actions = ["s3:GetObject", "s3:PutObject"]
}
