resource "frostmoln_redis_instance" "sessions" {
  name      = "sessions"
  version   = "7.4"
  flavor_id = "cache.mo1.small"
  vpc_id    = frostmoln_subnet.app.vpc_id
  subnet_id = frostmoln_subnet.app.id

  persistence_mode = "aof"
  backup_enabled   = true
}
