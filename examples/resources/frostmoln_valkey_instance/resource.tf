resource "frostmoln_valkey_instance" "pages" {
  name      = "pages"
  version   = "8.1"
  flavor_id = "cache.mo1.small"
  vpc_id    = frostmoln_subnet.app.vpc_id
  subnet_id = frostmoln_subnet.app.id

  persistence_mode = "none"
  eviction_policy  = "allkeys-lru"
}
