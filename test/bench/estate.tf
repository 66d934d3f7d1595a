# 1,000 objects of 20 types, in the proportions of a mid-sized estate: few networks, and many rules and members.

# Terraform decodes all of a resource's instances for each reference to one, which would be most of the time.
locals {
  security_group_ids   = frostmoln_security_group.it[*].id
  subnet_ids           = frostmoln_subnet.it[*].id
  volume_ids           = frostmoln_volume.it[*].id
  instance_ids         = frostmoln_instance.it[*].id
  instance_private_ips = frostmoln_instance.it[*].private_ip
}

resource "frostmoln_vpc" "it" {
  count = 4
  name  = "vpc-${count.index}"
  cidr  = "10.0.0.0/16"
}

resource "frostmoln_gateway" "it" {
  count  = 4
  vpc_id = frostmoln_vpc.it[count.index].id
  mode   = "public_ip"
}

resource "frostmoln_subnet" "it" {
  count  = 20
  name   = "subnet-${count.index}"
  vpc_id = frostmoln_vpc.it[count.index % 4].id
  cidr   = "10.0.${count.index}.0/24"
}

resource "frostmoln_vpc_route" "it" {
  count       = 32
  vpc_id      = frostmoln_subnet.it[count.index % 4].vpc_id
  destination = "192.168.${count.index}.0/24"
  next_hop    = "10.0.${count.index % 4}.9"
}

resource "frostmoln_security_group" "it" {
  count  = 40
  name   = "group-${count.index}"
  vpc_id = frostmoln_vpc.it[count.index % 4].id
}

resource "frostmoln_security_group_rule" "it" {
  count             = 240
  security_group_id = local.security_group_ids[count.index % 40]
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 1000 + count.index
  port_range_max    = 1000 + count.index
  remote_cidr       = "10.0.0.0/16"
}

resource "frostmoln_ssh_key" "it" {
  count      = 2
  name       = "key-${count.index}"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBERERERERERERERERERERERERERERERERERERERER${count.index}R"
}

resource "frostmoln_instance" "it" {
  count           = 100
  name            = "web-${count.index}"
  flavor_id       = "gp1.small"
  image_id        = "11111111-0000-4000-8000-000000000001"
  vpc_id          = frostmoln_vpc.it[count.index % 4].id
  subnet_id       = local.subnet_ids[count.index % 20]
  security_groups = [local.security_group_ids[count.index % 40]]
}

resource "frostmoln_volume" "it" {
  count   = 150
  name    = "data-${count.index}"
  size_gb = 1
}

resource "frostmoln_volume_attachment" "it" {
  count       = 150
  volume_id   = local.volume_ids[count.index]
  instance_id = local.instance_ids[count.index % 100]
}

resource "frostmoln_snapshot" "it" {
  count     = 20
  name      = "day-${count.index}"
  volume_id = frostmoln_volume_attachment.it[count.index % 4].volume_id
}

resource "frostmoln_public_ip" "it" {
  count = 30
}

resource "frostmoln_load_balancer" "it" {
  count     = 4
  name      = "balancer-${count.index}"
  vpc_id    = frostmoln_vpc.it[count.index].id
  subnet_id = local.subnet_ids[count.index]
}

resource "frostmoln_lb_listener" "it" {
  count            = 8
  load_balancer_id = frostmoln_load_balancer.it[count.index % 4].id
  name             = "listener-${count.index}"
  protocol         = "tcp"
  protocol_port    = 8000 + count.index
  allowed_cidrs    = ["10.0.0.0/16"]
}

resource "frostmoln_lb_pool" "it" {
  count            = 8
  load_balancer_id = frostmoln_load_balancer.it[count.index % 4].id
  listener_id      = frostmoln_lb_listener.it[count.index].id
  name             = "pool-${count.index}"
  protocol         = "tcp"
  lb_algorithm     = "round_robin"
}

resource "frostmoln_lb_member" "it" {
  count            = 150
  load_balancer_id = frostmoln_load_balancer.it[count.index % 4].id
  pool_id          = frostmoln_lb_pool.it[count.index % 8].id
  address          = local.instance_private_ips[count.index % 100]
  protocol_port    = 8000 + count.index
}

resource "frostmoln_lb_health_monitor" "it" {
  count            = 8
  load_balancer_id = frostmoln_load_balancer.it[count.index % 4].id
  pool_id          = frostmoln_lb_pool.it[count.index].id
  type             = "tcp"
}

resource "frostmoln_dns_zone" "it" {
  count = 2
  name  = "zone-${count.index}.example."
  email = "ops@example.com"
}

resource "frostmoln_dns_record" "it" {
  count   = 20
  zone_id = frostmoln_dns_zone.it[count.index % 2].id
  name    = "www-${count.index}"
  type    = "A"
  records = [frostmoln_public_ip.it[count.index].address]
}

resource "frostmoln_secret" "it" {
  count        = 8
  name         = "secret-${count.index}"
  secret_value = "value"
}
