import { seedNetwork } from "../../support/cloud";

const labels = { name: "it", description: "words" };
const newLabels = { name: "renamed", description: "new words" };

export default {
  vpc: {
    kind: "vpcs",
    setUp: () => ({
      values: { ...labels, cidr: "10.0.0.0/16" },
      updates: newLabels,
      replacements: { cidr: "10.1.0.0/16" },
      refused: { dns_label: "other" },
      local: { enable_dns_hostnames: true },
      drift: { description: "drifted" },
    }),
  },
  subnet: {
    kind: "subnets",
    setUp: async (mock) => ({
      values: { ...labels, vpc_id: (await mock.seed("vpcs")).id, cidr: "10.0.1.0/24", dns_servers: ["9.9.9.9"] },
      updates: newLabels,
      replacements: { cidr: "10.0.2.0/24" },
    }),
  },
  gateway: {
    kind: "gateways",
    async setUp(mock) {
      const [first, second, third] = await mock.seed("publicIps", { count: 3 });
      const vpc_id = (await mock.seed("vpcs")).id;
      return {
        values: { vpc_id, mode: "public_ip", public_ip_id: first.id, acknowledge_connectivity_loss: true },
        updates: { public_ip_id: second.id },
        local: { acknowledge_connectivity_loss: false },
        refused: { mode: "nat" },
        drift: { publicIpId: third.id },
      };
    },
  },
  vpc_route: {
    kind: "routes",
    setUp: async (mock) => ({
      values: { vpc_id: (await seedNetwork(mock)).vpc.id, destination: "192.168.0.0/24", next_hop: "10.0.1.9" },
      replacements: { next_hop: "10.0.1.11" },
      replacingDrift: { nextHop: "10.0.1.10" },
      lookAlike: { nextHop: "10.0.1.12" },
    }),
  },
  security_group: {
    kind: "securityGroups",
    setUp: async (mock) => ({
      values: { ...labels, vpc_id: (await mock.seed("vpcs")).id },
      updates: newLabels,
      local: { delete_default_egress: true },
      drift: { name: "drifted" },
    }),
  },
  security_group_rule: {
    kind: "securityGroupRules",
    async setUp(mock) {
      const [group, remote] = await mock.seed("securityGroups", { count: 2 });
      const traffic = { direction: "ingress", protocol: "tcp", port_range_min: 0, port_range_max: 80 };
      return {
        values: { security_group_id: group.id, ...traffic, remote_group_id: remote.id, description: "web" },
        replacements: { port_range_max: 81 },
        replacingDrift: { description: "drifted" },
      };
    },
  },
  public_ip: {
    kind: "publicIps",
    // It has no name to tell it by.
    neverAdopted: true,
    async setUp(mock) {
      const [first, second] = await (await seedNetwork(mock)).seedInstance({ count: 2 });
      return {
        values: { instance_id: first.id },
        updates: { instance_id: second.id },
        local: { acknowledge_address_loss: true },
        drift: { instanceId: null },
      };
    },
  },
  public_ip_association: {
    find: async (mock, { public_ip_id, instance_id }) =>
      (await mock.object("publicIps", public_ip_id)).instanceId === instance_id,
    erase: (mock, { public_ip_id }) => mock.patch("publicIps", public_ip_id, { instanceId: null }),
    async setUp(mock) {
      const { id, ports } = await (await seedNetwork(mock)).seedInstance();
      const { portId } = await mock.control("POST", `/objects/instances/${id}/ports`, {});
      const address = await mock.seed("publicIps");
      return {
        values: { public_ip_id: address.id, instance_id: id, port_id: ports[0].portId },
        replacingDrift: () => mock.patch("publicIps", address.id, { portId }),
      };
    },
  },
};
