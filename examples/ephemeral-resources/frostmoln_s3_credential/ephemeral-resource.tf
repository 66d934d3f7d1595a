ephemeral "frostmoln_s3_credential" "publisher" {
  allowed_buckets = [frostmoln_bucket.uploads.name]
}

locals {
  # For the settings of a provider that speaks S3.
  s3_login = {
    access_key = ephemeral.frostmoln_s3_credential.publisher.id
    secret_key = ephemeral.frostmoln_s3_credential.publisher.secret_access_key
  }
}
