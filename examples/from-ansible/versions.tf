terraform {
  required_version = ">= 1.11"
  required_providers {
    frostmoln = { source = "frostmoln/frostmoln" }
  }
}
