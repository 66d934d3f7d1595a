variable "payment_token" {
  type      = string
  ephemeral = true
}

resource "frostmoln_secret" "payment_token" {
  name = "shop/payment-token"

  # Raise the version to send a new value.
  secret_value_wo         = var.payment_token
  secret_value_wo_version = "1"
}
