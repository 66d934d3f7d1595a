data "frostmoln_redis_instance" "sessions" {
  id = frostmoln_redis_instance.sessions.id
}
