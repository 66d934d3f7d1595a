import { expect, test } from "vitest";
import { cloud, expression, resource, seedNetwork, tagsOn } from "../../support/cloud";
import { keepProviderRunning } from "../../support/terraform";

keepProviderRunning();

const GATEWAY = "frostmoln_gateway.it";
const ADDRESS = "frostmoln_public_ip.it";

test("values that the platform refuses are refused at validation, with the right spelling", async () => {
  const { tf } = await cloud();
  const rule = { security_group_id: "x", direction: "ingress", protocol: "tcp", remote_cidr: "0.0.0.0/0" };
  const route = { vpc_id: "x", destination: "10.1.0.0/24", next_hop: "internet" };
  const mistakes = [
    ["vpc", { name: "x", cidr: "10.0.0.5/16" }, 'Write "10.0.0.0/16"'],
    ["vpc", { name: "x", cidr: "10.0.0/16" }, '"10.0.0/16" is not a CIDR'],
    ["vpc", { name: "x", cidr: "10.0.0.0/16", dns_label: "Not_one" }, "Invalid dns_label"],
    ["subnet", { name: "x", vpc_id: "x", cidr: "10.0.0.0/33" }, '"10.0.0.0/33" is not a CIDR'],
    ["subnet", { name: "x", vpc_id: "x", cidr: "10.0.0.0/24", dns_servers: ["dns.example"] }, "is not an IP address"],
    ["gateway", { vpc_id: "x", mode: "public-ip" }, 'Did you mean "public_ip"?'],
    ["security_group", { name: "😀".repeat(235) }, "It has 235 characters"],
    ["security_group_rule", { ...rule, direction: "Inbound" }, 'Did you mean "ingress"?'],
    ["security_group_rule", { ...rule, protocol: "UDP" }, 'Did you mean "udp"?'],
    [
      "security_group_rule",
      { ...rule, port_range_min: 90, port_range_max: 80 },
      "port_range_min = 80 and port_range_max = 90",
    ],
    ["security_group_rule", { ...rule, port_range_max: 65536 }, "65536 is not a whole number from 0 to 65535"],
    ["security_group_rule", { ...rule, remote_cidr: "192.0.2.7" }, 'Write "192.0.2.7/32"'],
    ["security_group_rule", { ...rule, remote_group_id: "x" }, "A rule has one remote"],
    ["vpc_route", { ...route, destination: "FD00:1:0:0::/64" }, 'Write "fd00:1::/64"'],
    ["vpc_route", { ...route, next_hop: "FD00::0:1" }, 'Write "fd00::1"'],
    ["vpc_route", { ...route, vpc_id: "a/b" }, '"a/b" is not an ID'],
    ["volume", { name: "x", size_gb: 1.5 }, "1.5 is not a whole number"],
    ["ssh_key", { name: "x", public_key: "-----BEGIN OPENSSH PRIVATE KEY-----" }, "public_key holds a private key"],
    [
      "vpc_route",
      { ...route, destination: "0.0.0.0/0", next_hop: "10.0.1.9" },
      "stops the VPC's public IPs from answering",
    ],
  ];
  tf.configure(mistakes.map(([type, values], index) => resource(`frostmoln_${type}.n${index}`, values)).join(""));
  const text = await tf.fails("validate");
  for (const [, , message] of mistakes) expect(text).toContain(message);
});

test("a VPC's DNS label never replaces it, and enable_dns_hostnames is never sent", async () => {
  const { tf, mock, deploy } = await cloud();
  const vpc = (values) => resource("frostmoln_vpc.it", { name: "My net", cidr: "10.0.0.0/16", ...values });
  await deploy(vpc({ enable_dns_hostnames: false, description: "words" }));
  expect(tf.attributes("frostmoln_vpc.it")).toMatchObject({ dns_label: "my-net", enable_dns_hostnames: false });
  await deploy(vpc({}));
  expect((await mock.objects("vpcs"))[0].description).toBeUndefined();
  expect(JSON.stringify(await mock.requests())).not.toMatch(/dnsHostnames/i);

  tf.configure(vpc({ name: "renamed", dns_label: "other" }));
  await mock.forgetRequests();
  expect(await tf.fails("apply")).toMatch(/Error: A VPC's dns_label cannot be changed/);
  expect(await mock.writes()).toEqual([]);
  await tf.destroy("-refresh=false");
});

test("a subnet with no resolvers of its own settles, and one that exists already is not taken over", async () => {
  const { tf, mock, deploy } = await cloud();
  const { vpc, subnet } = await seedNetwork(mock);
  await deploy(resource("frostmoln_subnet.it", { name: "own", vpc_id: vpc.id, cidr: "10.0.2.0/24", dns_servers: [] }));
  await tf.expectEmptyPlan();
  tf.write("twin.tf", resource("frostmoln_subnet.twin", { name: subnet.name, vpc_id: vpc.id, cidr: subnet.cidrBlock }));
  expect(await tf.fails("apply")).toContain(`terraform import frostmoln_subnet.NAME ${subnet.id}`);
  expect(Object.keys(tf.instances())).toEqual(["frostmoln_subnet.it"]);
});

test("a gateway takes over the implicit one, and is not cut without an acknowledgement", async () => {
  const { tf, mock, deploy } = await cloud();
  const { vpc, seedInstance } = await seedNetwork(mock);
  await mock.seed("publicIps", { instanceId: (await seedInstance()).id });
  const spare = await mock.seed("publicIps");
  const gateway = (values) => resource(GATEWAY, { vpc_id: vpc.id, mode: "public_ip", tags: { a: "1" }, ...values });
  await deploy(gateway({}));
  expect(tf.attributes(GATEWAY)).toMatchObject({ origin: "implicit_public_ip", public_ip_id: null });
  expect(tagsOn(await mock.object("gateways", tf.attributes(GATEWAY).id))).toEqual({ a: "1" });

  await mock.forgetRequests();
  expect(await tf.fails("plan", "-destroy")).toContain("Error: Removing the gateway");
  tf.configure(gateway({ public_ip_id: spare.id }));
  expect(await tf.fails("apply")).toContain("Nothing is changed until you set acknowledge_connectivity_loss");
  await deploy(gateway({ acknowledge_connectivity_loss: true }));
  expect(await mock.writes()).toEqual([]);
  expect(await tf.fails("destroy")).toMatch(/GATEWAY_IN_USE.*Detach the public IPs/);

  const { id } = tf.attributes(GATEWAY);
  await tf.ok("state", "rm", GATEWAY);
  await tf.ok("import", GATEWAY, vpc.id);
  expect(tf.attributes(GATEWAY).id).toBe(id);
});

test("an address that a gateway holds is not released without an acknowledgement", async () => {
  const { tf, mock, deploy } = await cloud({ errorCodeInText: true, refusalStyle: "operation" });
  await deploy(resource(ADDRESS, {}));
  const { id } = tf.attributes(ADDRESS);
  await mock.seed("gateways", { vpcId: (await mock.seed("vpcs")).id, publicIpId: id });
  await mock.forgetRequests();
  expect(await tf.fails("destroy")).toContain("acknowledge_address_loss");
  expect(await mock.writes()).toEqual([]);
  await deploy(resource(ADDRESS, { acknowledge_address_loss: true }));
  expect(await tf.fails("destroy")).toContain("A gateway sends from this address");
});

test("a failed associate leaves the address in state, and a foreign binding is left alone", async () => {
  const { tf, mock, deploy } = await cloud();
  const [ours, theirs, third] = await (await seedNetwork(mock)).seedInstance({ count: 3 });
  await mock.fault({ path: "/associate$", kind: "failOperation" });
  tf.configure(resource(ADDRESS, { instance_id: ours.id }));
  await tf.fails("apply");
  const { id } = tf.attributes(ADDRESS);
  expect(await mock.objects("publicIps")).toMatchObject([{ id }]);

  await tf.ok("untaint", ADDRESS);
  await tf.apply();
  await mock.patch("publicIps", id, { instanceId: theirs.id });
  tf.configure(resource(ADDRESS, { instance_id: third.id }));
  expect(await tf.fails("apply")).toContain("Detach it there first");
  expect((await deploy(resource(ADDRESS, {}))).text).toContain("The public IP stays attached");
  expect((await mock.object("publicIps", id)).instanceId).toBe(theirs.id);
});

test("an association records what is there already, and never detaches somebody else's", async () => {
  const { tf, mock, deploy } = await cloud();
  const [ours, theirs] = await (await seedNetwork(mock)).seedInstance({ count: 2 });
  const { id } = await mock.seed("publicIps", { instanceId: ours.id });
  const association = (instance_id) =>
    resource("frostmoln_public_ip_association.it", { public_ip_id: id, instance_id });
  tf.configure(association(theirs.id));
  expect(await tf.fails("apply")).toContain("is attached to another port");
  expect((await deploy(association(ours.id))).text).toContain("was attached already");
  await mock.patch("publicIps", id, { instanceId: theirs.id });
  expect((await tf.destroy("-refresh=false")).text).toContain("The public IP was left as it is");
  expect(await mock.writes()).toEqual([]);
});

test("routes written side by side sit out their conflicts, and a 404 on the table is no proof of absence", async () => {
  const { tf, mock, deploy } = await cloud({ routeWriteTime: 100 });
  const { vpc } = await seedNetwork(mock);
  const destination = expression('"192.168.${count.index}.0/24"');
  await deploy(resource("frostmoln_vpc_route.it", { count: 4, vpc_id: vpc.id, destination, next_hop: "10.0.1.9" }));
  expect(await mock.objects("routes")).toHaveLength(4);
  expect((await mock.requests()).some(({ status }) => status === 409)).toBe(true);

  await mock.set({ routing: "off" });
  expect(await tf.fails("plan")).toContain("The VPC exists");
  expect(await tf.fails("destroy", "-refresh=false")).toContain("The VPC exists");
  await mock.remove("vpcs", vpc.id);
  await tf.destroy("-refresh=false");
});

test("delete_default_egress acts at creation only, and a rule needs a remote", async () => {
  const { tf, mock, deploy } = await cloud();
  const group = (delete_default_egress) =>
    resource("frostmoln_security_group.it", { name: "it", delete_default_egress });
  await deploy(group(true));
  const { id } = tf.attributes("frostmoln_security_group.it");
  expect((await mock.object("securityGroups", id)).rules ?? []).toEqual([]);
  await mock.forgetRequests();
  expect((await deploy(group(undefined))).text).toContain("only acts when a group is created");
  expect(await mock.writes()).toEqual([]);

  tf.write(
    "rule.tf",
    resource("frostmoln_security_group_rule.it", { security_group_id: id, direction: "egress", protocol: "any" }),
  );
  expect(await tf.fails("plan")).toContain("A rule needs a remote");
});
