# Three instances behind a gateway, with rules, a route, a public address, and a volume with a snapshot.

provider "frostmoln" {
  default_tags {
    tags = { project = "cluster" }
  }
}

data "frostmoln_image" "ubuntu" {
  os_distro  = "ubuntu"
  os_version = "24.04"
}

resource "frostmoln_vpc" "main" {
  name = "cluster"
  cidr = "10.0.0.0/16"
}

resource "frostmoln_subnet" "main" {
  name   = "cluster"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}

resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}

resource "frostmoln_security_group" "node" {
  name = "cluster-node"
}

resource "frostmoln_security_group_rule" "https" {
  security_group_id = frostmoln_security_group.node.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 443
  port_range_max    = 443
  remote_cidr       = "0.0.0.0/0"
}

resource "frostmoln_security_group_rule" "peers" {
  security_group_id = frostmoln_security_group.node.id
  direction         = "ingress"
  protocol          = "any"
  remote_group_id   = frostmoln_security_group.node.id
}

resource "frostmoln_instance" "node" {
  count = 3

  name            = "node-${count.index}"
  flavor_id       = "gp1.small"
  image_id        = data.frostmoln_image.ubuntu.id
  vpc_id          = frostmoln_vpc.main.id
  subnet_id       = frostmoln_subnet.main.id
  security_groups = [frostmoln_security_group.node.id]

  depends_on = [frostmoln_gateway.main]
}

# The office is reached through a VPN on the first node.
resource "frostmoln_vpc_route" "office" {
  vpc_id      = frostmoln_vpc.main.id
  destination = "192.168.0.0/24"
  next_hop    = frostmoln_instance.node[0].private_ip
}

resource "frostmoln_public_ip" "front" {}

resource "frostmoln_public_ip_association" "front" {
  public_ip_id = frostmoln_public_ip.front.id
  instance_id  = frostmoln_instance.node[0].id
}

resource "frostmoln_volume" "data" {
  name    = "cluster-data"
  size_gb = 50
}

resource "frostmoln_volume_attachment" "data" {
  volume_id   = frostmoln_volume.data.id
  instance_id = frostmoln_instance.node[1].id
}

resource "frostmoln_snapshot" "data" {
  name      = "cluster-data-initial"
  volume_id = frostmoln_volume.data.id
}

output "address" {
  value = frostmoln_public_ip.front.address
}
