ephemeral "frostmoln_secret" "payment_token" {
  name = "shop/payment-token"
}

locals {
  # For a write-only argument, or the settings of another provider.
  payment_header = "Bearer ${ephemeral.frostmoln_secret.payment_token.secret_value}"
}
