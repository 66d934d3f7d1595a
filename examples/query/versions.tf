terraform {
  required_version = ">= 1.14"
  required_providers {
    frostmoln = { source = "frostmoln/frostmoln" }
  }
}

provider "frostmoln" {}
