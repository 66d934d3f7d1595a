# The provider has apply_gateway_changes, so each change here is in use when its resource is done.

variable "certificates" {
  description = "Each certificate with its intermediates, by a version such as 2026-10. See docs/guides/rotating-a-certificate.md."
  type        = map(string)
}

variable "private_keys" {
  description = "The key of each certificate, by the same version. They stay out of state."
  type        = map(string)
  ephemeral   = true
}

variable "active_certificate" {
  description = "The version that the listener serves."
  type        = string
}

variable "https_port" {
  type    = number
  default = 443
}

resource "frostmoln_application_gateway" "main" {
  name      = "shop"
  flavor_id = "agw.co1.medium"
  vpc_id    = frostmoln_vpc.main.id
  subnet_id = frostmoln_subnet.main.id
}

resource "frostmoln_appgw_certificate" "site" {
  for_each                   = var.certificates
  gateway_id                 = frostmoln_application_gateway.main.id
  name                       = "shop-${each.key}"
  chain_pem                  = each.value
  private_key_pem_wo         = var.private_keys[each.key]
  private_key_pem_wo_version = "1"
}

resource "frostmoln_appgw_listener" "https" {
  gateway_id             = frostmoln_application_gateway.main.id
  name                   = "https"
  protocol               = "https"
  port                   = var.https_port
  default_certificate_id = frostmoln_appgw_certificate.site[var.active_certificate].id
}

resource "frostmoln_appgw_backend_pool" "web" {
  gateway_id = frostmoln_application_gateway.main.id
  name       = "web"
}

resource "frostmoln_appgw_health_check" "web" {
  gateway_id = frostmoln_application_gateway.main.id
  pool_id    = frostmoln_appgw_backend_pool.web.id
  path       = "/healthz"
}

resource "frostmoln_appgw_backend" "web" {
  count      = var.machines
  gateway_id = frostmoln_application_gateway.main.id
  pool_id    = frostmoln_appgw_backend_pool.web.id
  address    = frostmoln_instance.web[count.index].private_ip
  port       = 8080

  depends_on = [frostmoln_remote_exec.ready]

  lifecycle {
    create_before_destroy = true
  }
}

# One authorization serves every backend with this group and port.
resource "frostmoln_appgw_backend_authorization" "web" {
  gateway_id        = frostmoln_application_gateway.main.id
  pool_id           = frostmoln_appgw_backend_pool.web.id
  backend_id        = frostmoln_appgw_backend.web[0].id
  security_group_id = frostmoln_security_group.machines.id
}

resource "frostmoln_appgw_route" "web" {
  gateway_id      = frostmoln_application_gateway.main.id
  listener_id     = frostmoln_appgw_listener.https.id
  backend_pool_id = frostmoln_appgw_backend_pool.web.id
  name            = "web"
  priority        = 10
}

output "address" {
  value = frostmoln_application_gateway.main.public_ip
}
