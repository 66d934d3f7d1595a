# An HTTPS site behind an application gateway. waf.tf adds the firewall.

variable "chain_pem" {
  description = "The site's certificate and its intermediates."
  type        = string
}

variable "private_key_pem" {
  description = "The certificate's key. It stays out of state."
  type        = string
  ephemeral   = true
}

resource "frostmoln_vpc" "main" {
  name = "site"
  cidr = "10.0.0.0/16"
}

resource "frostmoln_subnet" "main" {
  name   = "site"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_security_group" "backends" {
  name   = "site-backends"
  vpc_id = frostmoln_vpc.main.id
}

resource "frostmoln_application_gateway" "main" {
  name       = "site"
  flavor_id  = "agw.co1.medium"
  vpc_id     = frostmoln_vpc.main.id
  subnet_id  = frostmoln_subnet.main.id
  depends_on = [frostmoln_gateway.main]
}

resource "frostmoln_appgw_certificate" "site" {
  gateway_id                 = frostmoln_application_gateway.main.id
  name                       = "site-${substr(sha256(var.chain_pem), 0, 8)}"
  chain_pem                  = var.chain_pem
  private_key_pem_wo         = var.private_key_pem
  private_key_pem_wo_version = "1"
}

resource "frostmoln_appgw_listener" "https" {
  gateway_id             = frostmoln_application_gateway.main.id
  name                   = "https"
  protocol               = "https"
  port                   = 443
  default_certificate_id = frostmoln_appgw_certificate.site.id
}

resource "frostmoln_appgw_backend_pool" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  name       = "site"
}

resource "frostmoln_appgw_backend" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  pool_id    = frostmoln_appgw_backend_pool.site.id
  address    = "10.0.1.20"
  port       = 8080
}

resource "frostmoln_appgw_backend_authorization" "site" {
  gateway_id        = frostmoln_application_gateway.main.id
  pool_id           = frostmoln_appgw_backend_pool.site.id
  backend_id        = frostmoln_appgw_backend.site.id
  security_group_id = frostmoln_security_group.backends.id
}

resource "frostmoln_appgw_health_check" "site" {
  gateway_id = frostmoln_application_gateway.main.id
  pool_id    = frostmoln_appgw_backend_pool.site.id
  path       = "/healthz"
}

resource "frostmoln_appgw_route" "site" {
  gateway_id      = frostmoln_application_gateway.main.id
  listener_id     = frostmoln_appgw_listener.https.id
  backend_pool_id = frostmoln_appgw_backend_pool.site.id
  name            = "site"
  priority        = 10
}

# Everything above is only stored until this puts it to work.
resource "frostmoln_appgw_config_apply" "routing" {
  gateway_id = frostmoln_application_gateway.main.id
  triggers = {
    route         = frostmoln_appgw_route.site.updated_at
    pool          = frostmoln_appgw_backend_pool.site.updated_at
    backend       = frostmoln_appgw_backend.site.updated_at
    authorization = frostmoln_appgw_backend_authorization.site.id
    health_check  = jsonencode(frostmoln_appgw_health_check.site)
  }
}

output "address" {
  value = frostmoln_application_gateway.main.public_ip
}
