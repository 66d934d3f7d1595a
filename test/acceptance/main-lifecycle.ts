import { createHash } from "node:crypto";
import { expect } from "vitest";
import { cloud, PUBLIC_KEY, tagsOn } from "../support/cloud";
import { WITH_TLS } from "../support/terraform";

const STACK = `
data "frostmoln_flavor" "small" { name = "gp1.small" }
data "frostmoln_image" "ubuntu" { name = "ubuntu-24.04" }
resource "frostmoln_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
}
resource "frostmoln_subnet" "main" {
  name   = "main"
  vpc_id = frostmoln_vpc.main.id
  cidr   = "10.0.1.0/24"
}
resource "frostmoln_gateway" "main" {
  vpc_id                        = frostmoln_vpc.main.id
  mode                          = "public_ip"
  acknowledge_connectivity_loss = true
}
resource "frostmoln_security_group" "ssh" { name = "ssh" }
resource "frostmoln_security_group_rule" "ssh" {
  security_group_id = frostmoln_security_group.ssh.id
  direction         = "ingress"
  protocol          = "tcp"
  port_range_min    = 22
  port_range_max    = 22
  remote_cidr       = "0.0.0.0/0"
}
resource "frostmoln_ssh_key" "me" {
  name       = "me"
  public_key = "${PUBLIC_KEY}\\n"
}
resource "frostmoln_instance" "plain" {
  name             = "plain"
  flavor_id        = data.frostmoln_flavor.small.id
  image_id         = data.frostmoln_image.ubuntu.id
  zone             = "mock-b"
  vpc_id           = frostmoln_vpc.main.id
  subnet_id        = frostmoln_subnet.main.id
  security_groups  = [frostmoln_security_group.ssh.id]
  ssh_key_names    = [frostmoln_ssh_key.me.name]
  console_password = "plain-password"
  instance_access  = true
  user_data        = file("init.yaml")
  tags             = { role = "web", vpc = "x-\${frostmoln_vpc.main.id}" }
}
resource "frostmoln_instance" "secret" {
  name                        = "secret"
  flavor_id                   = data.frostmoln_flavor.small.id
  image_id                    = data.frostmoln_image.ubuntu.id
  user_data_wo                = templatefile("init.tftpl", { peer = frostmoln_instance.plain.private_ip })
  user_data_wo_version        = "1"
  console_password_wo         = "write-only-password"
  console_password_wo_version = "1"
}`;

export async function mainLifecycle(cli) {
  const { tf, mock, deploy } = await cloud({ cli, operationTime: 30 });
  Object.assign(tf.env, WITH_TLS);
  const document = "#cloud-config\nhostname: smörgås\n";
  tf.write("init.yaml", document);
  tf.write("init.tftpl", "#!/bin/sh\necho ${peer} >/etc/write-only-peer\n");
  await deploy(STACK);

  const [plain, secret] = await mock.objects("instances");
  expect(plain).toMatchObject({
    availabilityZone: "mock-b",
    securityGroupIds: [tf.attributes("frostmoln_security_group.ssh").id],
    sshKeyNames: ["me"],
    consolePassword: "plain-password",
    instanceAccess: true,
    userData: document,
  });
  expect(tagsOn(plain)).toEqual({ role: "web", vpc: `x-${tf.attributes("frostmoln_vpc.main").id}` });
  expect(tf.attributes("frostmoln_instance.plain")).toMatchObject({
    id: plain.id,
    status: "ACTIVE",
    flavor_name: "gp1.small",
    image_name: "ubuntu-24.04",
    user_data_hash: createHash("sha256").update(document).digest("hex"),
  });
  expect(secret).toMatchObject({
    userData: `#!/bin/sh\necho ${plain.privateIps[0]} >/etc/write-only-peer\n`,
    consolePassword: "write-only-password",
  });
  expect(tf.stateText()).not.toContain("write-only-p");
  expect(await tf.plan()).toEqual({ actions: {}, warnings: [] });

  await tf.destroy();
  expect(await mock.everything()).toEqual([]);
  expect(tf.instances()).toEqual({});
}
