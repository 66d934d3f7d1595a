import { expect } from "vitest";
import { tagsOn } from "../../support/cloud";
import { withUuids } from "../../support/vendor-state";

export const KINDS = {
  frostmoln_vpc: "vpcs",
  frostmoln_subnet: "subnets",
  frostmoln_gateway: "gateways",
  frostmoln_vpc_route: "routes",
  frostmoln_security_group: "securityGroups",
  frostmoln_security_group_rule: "securityGroupRules",
  frostmoln_ssh_key: "sshKeys",
  frostmoln_instance: "instances",
  frostmoln_public_ip: "publicIps",
  frostmoln_volume: "volumes",
  frostmoln_snapshot: "snapshots",
};

export const idOf = (object) => (object.kind === "sshKeys" ? object.name : object.id);

/** State and the mock hold the same objects, once each, and they are as the configuration says. */
export async function expectAgreement(tf, mock, { cells, default_tags }, spareGroupId) {
  await tf.expectEmptyPlan();
  const objects = (await mock.everything()).filter(({ id }) => id !== spareGroupId);
  const state = tf.instances();
  const tracked = Object.entries(state).flatMap(([address, { attributes }]) => {
    const kind = KINDS[address.split(".")[0]];
    return kind ? [`${kind} ${attributes.id}`] : [];
  });
  expect(objects.map((object) => `${object.kind} ${idOf(object)}`).sort()).toEqual(tracked.sort());

  for (const [key, cell] of Object.entries(cells)) {
    const idIn = (type) => state[`frostmoln_${type}.it["${key}"]`]?.attributes.id;
    const real = (type) =>
      objects.find((object) => object.kind === KINDS[`frostmoln_${type}`] && idOf(object) === idIn(type));
    const tagged = ["vpc", "subnet", "gateway", "security_group", "ssh_key", "public_ip", "volume", "snapshot"];
    for (const type of cell.machine ? [...tagged, "instance"] : tagged) {
      expect(tagsOn(real(type)), `${type} of ${key}`).toMatchObject({ ...default_tags, ...cell.tags, cell: key });
    }
    expect(real("vpc").name).toBe(`${key}-${cell.label}`);
    expect(real("security_group_rule").portRangeMin).toBe(cell.port);
    expect(real("vpc_route").nextHop).toBe(`10.0.1.${cell.port}`);
    expect(real("volume")).toMatchObject({ name: cell.label, size: cell.size });
    expect(real("volume").attachments?.[0].instanceId).toBe(idIn("instance"));
    expect(real("public_ip").instanceId).toBe(idIn("instance"));
    if (!cell.machine) continue;
    expect(real("instance")).toMatchObject({ name: cell.label, flavorId: cell.flavor, status: "ACTIVE" });
    expect(withUuids(real("instance").imageId)).toBe(cell.image);
    expect(real("instance").securityGroupIds.sort()).toEqual([idIn("security_group"), ...cell.more_groups].sort());
  }
}
