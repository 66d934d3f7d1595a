import { expect, test } from "vitest";
import { cloud, seedNetwork, UBUNTU } from "../../support/cloud";
import { withUuids } from "../../support/vendor-state";

const data = (type, name, values = {}) =>
  `data "frostmoln_${type}" "${name}" {\n${Object.entries(values)
    .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`)
    .join("")}}\n`;

test("every data source finds its object, on whatever page it is", async () => {
  const { tf, mock, deploy } = await cloud({ pageSize: 1 });
  await mock.seed("vpcs", { name: "first", count: 2 });
  const { vpc, subnet, other, seedInstance } = await seedNetwork(mock);
  await mock.seed("subnets", { name: "net", vpcId: (await mock.seed("vpcs")).id, cidrBlock: "10.0.2.0/24" });
  const gateway = await mock.seed("gateways", { vpcId: vpc.id });
  const machine = await seedInstance({ name: "web", tags: { role: "web" } });
  await mock.seed("publicIps");
  const address = await mock.seed("publicIps", { instanceId: machine.id });
  const volume = await mock.seed("volumes", { name: "disk", size: 7 });
  await mock.seed("routes", { vpcId: vpc.id, destination: "192.168.0.0/24", nextHop: "10.0.1.9" });

  const { text } = await deploy(
    data("instance", "it", { id: withUuids(machine.id) }),
    data("flavor", "it", { name: "gp1.medium" }),
    data("flavor", "old", { id: "gp0.medium" }),
    data("flavors", "it", { category: "compute" }),
    data("image", "it", { name: "ubuntu-24.04" }),
    data("image", "by_id", { id: UBUNTU }),
    data("images", "it", { os_distro: "ubuntu", name_regex: "(?i)UBUNTU-2[24]" }),
    data("images", "none", { name_regex: "^nothing$" }),
    data("regions", "it"),
    data("vpc", "it", { name: "net" }),
    data("subnet", "it", { name: "net", vpc_id: withUuids(vpc.id) }),
    data("gateway", "it", { vpc_id: vpc.id }),
    data("public_ip", "it", { address: address.publicIpAddress, id: "" }),
    data("security_group", "it", { name: other.name }),
    data("security_group_rules", "it", { security_group_id: other.id }),
    data("volume", "it", { name: "disk" }),
    data("volume_tiers", "it"),
    data("vpc_routes", "it", { vpc_id: vpc.id }),
  );
  const found = (type, name = "it") => tf.attributes(`data.frostmoln_${type}.${name}`);
  expect(found("instance")).toMatchObject({
    id: withUuids(machine.id),
    name: "web",
    vpc_id: vpc.id,
    subnet_id: subnet.id,
  });
  expect(found("instance").tags).toEqual({ role: "web" });
  expect(found("flavor")).toMatchObject({ id: "gp1.medium", family: "gp", status: "active", successor_id: "" });
  expect(found("flavor").disk_bytes).toBe(found("flavor").disk_gb * 2 ** 30);
  expect(found("image").min_disk_bytes).toBe(found("image").min_disk_gb * 2 ** 30);
  expect(text).toMatch(/gp0.medium is deprecated.*Use its successor/);
  expect(found("flavors").flavors.map(({ name }) => name)).toEqual(["co1.large"]);
  expect(withUuids(found("image").id)).toBe(UBUNTU);
  expect(found("image", "by_id")).toMatchObject({ id: UBUNTU, name: "ubuntu-24.04", os_distro: "ubuntu" });
  expect(found("images").images.map(({ name }) => name)).toEqual(["ubuntu-24.04", "ubuntu-22.04"]);
  expect(found("images", "none").images).toEqual([]);
  expect(found("regions").regions[0].availability_zones[0]).toMatchObject({ id: "falkenberg", is_default: true });
  expect(found("vpc")).toMatchObject({
    id: vpc.id,
    cidr: "10.0.0.0/16",
    description: "",
    subnet_count: 1,
    tags: null,
    dns_label: "net",
  });
  expect(found("subnet")).toMatchObject({ id: subnet.id, cidr: "10.0.1.0/24", gateway_ip: "10.0.1.1" });
  expect(found("gateway")).toMatchObject({ id: gateway.id, mode: "public_ip", tags: {} });
  expect(found("public_ip")).toMatchObject({
    id: address.id,
    private_ip: machine.privateIps[0],
    attachment: { kind: "port" },
  });
  expect(found("security_group").id).toBe(other.id);
  expect(found("security_group_rules").rules).toMatchObject(
    [1, 2].map(() => ({ direction: "egress", protocol: "any", remote_cidr: null })),
  );
  expect(found("volume")).toMatchObject({ id: volume.id, size_gb: 7, tags: null });
  expect(found("volume_tiers").volume_tiers[0]).toMatchObject({ key: "ssd", is_default: true });
  expect(found("vpc_routes").routes).toEqual([{ destination: "192.168.0.0/24", next_hop: "10.0.1.9" }]);

  const firstPages = (await mock.requests()).filter(({ path, query }) => path.endsWith("/flavors") && !query.marker);
  expect(firstPages).toHaveLength(1);
});

test("a look-up that has no single answer says why", async () => {
  const { tf, mock } = await cloud();
  const twins = [await mock.seed("vpcs", { name: "twin" }), await mock.seed("vpcs", { name: "twin" })];
  const mistakes = [
    [data("vpc", "a", { name: "twin" }), `Set id to one of these instead: ${twins[0].id} ${twins[1].id}`],
    [data("image", "a", { name: "ubuntu-2404" }), 'Did you mean "ubuntu-24.04"?'],
    [data("flavor", "a", { id: "gp1.smal" }), 'Did you mean "gp1.small"?'],
    [data("flavor", "b", { name: "gp0.small" }), "gp0.small is retired"],
    [data("volume", "a", { name: "disk" }), "There are none at all."],
    [data("subnet", "a"), "Set exactly one of id and name."],
    [data("gateway", "a", { vpc_id: twins[0].id }), "has no gateway"],
    [data("instance", "a", { id: UBUNTU }), "Cannot look up instance"],
    [data("images", "a", { name_regex: "(?=a)" }), "Invalid name_regex"],
  ];
  tf.configure(mistakes.map(([hcl]) => hcl).join(""));
  const text = await tf.fails("plan");
  for (const [, message] of mistakes) expect(text).toContain(message);
});
