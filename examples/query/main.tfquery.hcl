# terraform query -generate-config-out=generated.tf
# writes a resource and an import block for each object that these find.

list "frostmoln_instance" "all" {
  provider = frostmoln
  limit    = 1000
}

list "frostmoln_vpc" "all" {
  provider = frostmoln
  limit    = 1000
}

list "frostmoln_subnet" "all" {
  provider = frostmoln
  limit    = 1000
}

list "frostmoln_security_group" "all" {
  provider = frostmoln
  limit    = 1000
}

list "frostmoln_volume" "all" {
  provider = frostmoln
  limit    = 1000
}

list "frostmoln_public_ip" "all" {
  provider = frostmoln
  limit    = 1000
}
