variable "shop_chain" {
  type = string
}

variable "shop_key" {
  type      = string
  ephemeral = true
}

resource "frostmoln_appgw_certificate" "shop" {
  gateway_id                 = frostmoln_application_gateway.shop.id
  name                       = "shop-1"
  chain_pem                  = var.shop_chain
  private_key_pem_wo         = var.shop_key
  private_key_pem_wo_version = "1"
}
