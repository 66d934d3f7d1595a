variable "drain" {
  description = "How long a machine's open connections get before it leaves the balancer."
  type        = string
  default     = "30s"
}

resource "frostmoln_public_ip" "web" {}

resource "frostmoln_load_balancer" "web" {
  name         = "shop"
  type         = "l4"
  scheme       = "public"
  public_ip_id = frostmoln_public_ip.web.id
  vpc_id       = frostmoln_vpc.main.id
  subnet_id    = frostmoln_subnet.main.id
}

resource "frostmoln_lb_listener" "web" {
  load_balancer_id = frostmoln_load_balancer.web.id
  name             = "web"
  protocol         = "tcp"
  protocol_port    = 80
  allowed_cidrs    = ["0.0.0.0/0"]
}

resource "frostmoln_lb_pool" "web" {
  load_balancer_id = frostmoln_load_balancer.web.id
  listener_id      = frostmoln_lb_listener.web.id
  name             = "web"
  protocol         = "tcp"
  lb_algorithm     = "source_ip_port"
}

resource "frostmoln_lb_health_monitor" "web" {
  load_balancer_id = frostmoln_load_balancer.web.id
  pool_id          = frostmoln_lb_pool.web.id
  type             = "tcp"
}

# An l4 balancer passes on the client's own address.
resource "frostmoln_security_group_rule" "web" {
  security_group_id = frostmoln_security_group.machines.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 8080
  port_range_max    = 8080
  remote_cidr       = "0.0.0.0/0"
}

resource "frostmoln_lb_member" "web" {
  count            = var.machines
  load_balancer_id = frostmoln_load_balancer.web.id
  pool_id          = frostmoln_lb_pool.web.id
  address          = frostmoln_instance.web[count.index].private_ip
  protocol_port    = 8080
  drain            = var.drain

  depends_on = [frostmoln_remote_exec.ready]

  lifecycle {
    create_before_destroy = true
  }
}
