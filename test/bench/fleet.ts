import { writeFileSync } from "node:fs";
import { FROSTMOLN, project } from "./rig";

const UBUNTU = "11111111-0000-4000-8000-000000000001";

export const fleetConfiguration = (count, more = "") => `${FROSTMOLN}
resource "frostmoln_instance" "it" {
  count     = ${count}
  name      = "web-\${count.index}"
  flavor_id = "gp1.small"
  image_id  = "${UBUNTU}"
  tags      = { role = "web" }
  ${more}
}`;

/** A project whose state holds this many instances. One is applied, and the rest are its copies for seeded ones. */
export async function fleet(mock, count, { groupId = undefined, provider = undefined } = {}) {
  const more = groupId ? `security_groups = ["${groupId}"]` : "";
  const made = await project(fleetConfiguration(1, more), { provider, env: mock.env });
  await made.time("apply -auto-approve");
  const state = made.state();
  const [first] = state.resources[0].instances;
  await mock.remove("instances", first.attributes.id);

  const idFormat = first.attributes.id.startsWith("ins_") ? "public" : "uuid";
  const body = { name: "web", count, tags: { role: "web" }, securityGroupIds: groupId && [groupId] };
  const seeded = await mock.control("POST", `/objects/instances?idFormat=${idFormat}`, body);
  state.resources[0].instances = seeded.map(({ id, name, privateIps, createdAt }, index_key) => ({
    ...first,
    index_key,
    identity: first.identity && { id },
    attributes: { ...first.attributes, id, name, private_ip: privateIps[0], created_at: createdAt },
  }));
  writeFileSync(made.statePath, JSON.stringify(state));
  writeFileSync(`${made.cwd}/main.tf`, fleetConfiguration(count, more));
  return made;
}

export const zoneWithRecords = (count, more = "") => `
resource "frostmoln_dns_zone" "it" {
  name  = "bench.example."
  email = "ops@example.com"
}
resource "frostmoln_dns_record" "it" {
  count   = ${count}
  zone_id = frostmoln_dns_zone.it.id
  name    = "www-\${count.index}"
  type    = "A"
  records = ["192.0.2.10"]
  ${more}
}`;
