data "frostmoln_container_registry_cache_upstreams" "all" {}

output "upstreams" {
  value = data.frostmoln_container_registry_cache_upstreams.all.upstreams[*].key
}
