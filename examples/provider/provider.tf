# The credential comes from FROSTMOLN_API_KEY, or from `fm auth login`.
provider "frostmoln" {
  strict_user_data = true

  default_tags {
    tags = { team = "platform" }
  }
}
