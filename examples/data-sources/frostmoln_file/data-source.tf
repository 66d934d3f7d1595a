data "frostmoln_file" "join_token" {
  path = "~/cluster/join-token"
  wait = "5m"

  ssh {
    host     = var.host
    host_key = var.host_key
  }
}

output "join_token" {
  value     = trimspace(data.frostmoln_file.join_token.content)
  sensitive = true
}
