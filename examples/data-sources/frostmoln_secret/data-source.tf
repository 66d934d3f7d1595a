data "frostmoln_secret" "payment_token" {
  id = frostmoln_secret.payment_token.id
}

output "token_version" {
  value = data.frostmoln_secret.payment_token.current_version
}
