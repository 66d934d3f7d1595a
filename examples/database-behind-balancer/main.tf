# A PostgreSQL database that is reached from the internet through a load balancer.
# An l4 balancer lets every source in, so the database's password and TLS are all that protect it.

variable "storage_gb" {
  description = "Size of the database's disk. It can grow in place."
  type        = number
  default     = 20
}

variable "default_tags" {
  description = "Tags that Terraform keeps on every object here."
  type        = map(string)
  default     = {}
}

provider "frostmoln" {
  default_tags {
    tags = var.default_tags
  }
}

# The platform copies these onto each new object in the tenant, whoever makes it.
resource "frostmoln_tenant_default_tags" "main" {
  tags = { system = "bookings" }
}

resource "frostmoln_vpc" "main" {
  name = "bookings"
  cidr = "10.0.0.0/16"

  depends_on = [frostmoln_tenant_default_tags.main]
}

resource "frostmoln_subnet" "main" {
  name   = "bookings"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_postgres_instance" "main" {
  name        = "bookings"
  version     = "17"
  flavor_id   = "db.gp1.small"
  storage_gb  = var.storage_gb
  vpc_id      = frostmoln_vpc.main.id
  subnet_id   = frostmoln_subnet.main.id
  require_tls = true

  depends_on = [frostmoln_gateway.main]
}

resource "frostmoln_public_ip" "database" {
  depends_on = [frostmoln_tenant_default_tags.main]
}

resource "frostmoln_load_balancer" "database" {
  name         = "bookings-database"
  type         = "l4"
  scheme       = "public"
  public_ip_id = frostmoln_public_ip.database.id
  vpc_id       = frostmoln_vpc.main.id
  subnet_id    = frostmoln_subnet.main.id

  depends_on = [frostmoln_gateway.main]
}

resource "frostmoln_lb_listener" "database" {
  load_balancer_id = frostmoln_load_balancer.database.id
  name             = "postgres"
  protocol         = "tcp"
  protocol_port    = 5432
  allowed_cidrs    = ["0.0.0.0/0"]
}

resource "frostmoln_lb_pool" "database" {
  load_balancer_id = frostmoln_load_balancer.database.id
  listener_id      = frostmoln_lb_listener.database.id
  name             = "postgres"
  protocol         = "tcp"
  lb_algorithm     = "source_ip_port"
}

resource "frostmoln_lb_member" "database" {
  load_balancer_id = frostmoln_load_balancer.database.id
  pool_id          = frostmoln_lb_pool.database.id
  address          = frostmoln_postgres_instance.main.private_ip
  protocol_port    = frostmoln_postgres_instance.main.port
}

resource "frostmoln_lb_health_monitor" "database" {
  load_balancer_id = frostmoln_load_balancer.database.id
  pool_id          = frostmoln_lb_pool.database.id
  type             = "tcp"
}

output "endpoint" {
  value = "${frostmoln_load_balancer.database.public_ip_address}:${frostmoln_lb_listener.database.protocol_port}"
}
