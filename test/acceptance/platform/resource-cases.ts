import { PUBLIC_KEY, seedNetwork, tagsOn, UBUNTU } from "../../support/cloud";

/**
 * One case for each type of API object. `setUp` seeds what it stands on, and gives:
 * - `values`: its arguments;
 * - `updates`: for each argument that changes in place, a new value and how to read that from the mock's object;
 * - `drift`: a change made outside, and the action that it should plan.
 * `find` gives the mock's object, or nothing once it is gone, and `erase` deletes it from outside.
 */
const stored = (kind, createPath) => ({
  createPath,
  find: async (mock, { id }) =>
    (await mock.objects(kind)).find((object) => (kind === "sshKeys" ? object.name : object.id) === id),
  erase: (mock, { id }) => mock.remove(kind, id),
});

const patching = (kind, change, action = "update") => ({
  action,
  make: (mock, { id }) => mock.patch(kind, id, change),
});
const tags = { value: { kept: "2", added: "3" }, seen: tagsOn };
const labels = {
  name: { value: "renamed", seen: ({ name }) => name },
  description: { value: "new words", seen: ({ description }) => description },
  tags,
};
const labelled = { name: "it", description: "words", tags: { kept: "1", dropped: "1" } };

export const CASES = {
  instance: {
    ...stored("instances", "/instances$"),
    async setUp(mock) {
      const { placement, other } = await seedNetwork(mock);
      return {
        values: { name: "it", flavor_id: "gp1.small", image_id: UBUNTU, ...placement, tags: labelled.tags },
        updates: {
          name: labels.name,
          tags,
          flavor_id: { value: "gp1.medium", seen: ({ flavorId }) => flavorId },
          security_groups: { value: [other.id], seen: ({ securityGroupIds }) => securityGroupIds },
        },
        drift: patching("instances", { name: "drifted" }),
      };
    },
  },
  vpc: {
    ...stored("vpcs", "/vpcs$"),
    /** It is refused at apply, never replaced. */
    fixed: ["dns_label"],
    setUp: async () => ({
      values: { ...labelled, cidr: "10.0.0.0/16" },
      updates: labels,
      drift: patching("vpcs", { description: "drifted" }),
    }),
  },
  subnet: {
    ...stored("subnets", "/subnets$"),
    setUp: async (mock) => ({
      values: { ...labelled, vpc_id: (await mock.seed("vpcs")).id, cidr: "10.0.1.0/24", dns_servers: ["9.9.9.9"] },
      updates: labels,
      drift: patching("subnets", { tags: { kept: "drifted" } }),
    }),
  },
  gateway: {
    ...stored("gateways", "/gateways$"),
    /** It has only one value. */
    fixed: ["mode"],
    synchronous: true,
    async setUp(mock) {
      const [first, second, third] = await mock.seed("publicIps", { count: 3 });
      const vpc_id = (await mock.seed("vpcs")).id;
      return {
        values: {
          vpc_id,
          mode: "public_ip",
          public_ip_id: first.id,
          acknowledge_connectivity_loss: true,
          tags: labelled.tags,
        },
        updates: { tags, public_ip_id: { value: second.id, seen: ({ publicIpId }) => publicIpId } },
        drift: patching("gateways", { publicIpId: third.id }),
      };
    },
  },
  vpc_route: {
    ...stored("routes", "/routes$"),
    synchronous: true,
    setUp: async (mock) => ({
      values: { vpc_id: (await seedNetwork(mock)).vpc.id, destination: "192.168.0.0/24", next_hop: "10.0.1.9" },
      updates: {},
      drift: patching("routes", { nextHop: "10.0.1.10" }, "replace"),
    }),
  },
  security_group: {
    ...stored("securityGroups", "/security-groups$"),
    setUp: async (mock) => ({
      values: { ...labelled, vpc_id: (await mock.seed("vpcs")).id },
      updates: labels,
      drift: patching("securityGroups", { name: "drifted" }),
    }),
  },
  security_group_rule: {
    ...stored("securityGroupRules", "/rules$"),
    importId: ({ security_group_id, id }) => `${security_group_id}/${id}`,
    async setUp(mock) {
      const [group, remote] = await mock.seed("securityGroups", { count: 2 });
      const ports = { port_range_min: 0, port_range_max: 80 };
      return {
        values: {
          security_group_id: group.id,
          direction: "ingress",
          protocol: "tcp",
          ...ports,
          remote_group_id: remote.id,
          description: "web",
        },
        updates: {},
        drift: patching("securityGroupRules", { description: "drifted" }, "replace"),
      };
    },
  },
  ssh_key: {
    ...stored("sshKeys", "/sshkeys$"),
    synchronous: true,
    setUp: async () => ({
      values: { name: "it", public_key: `${PUBLIC_KEY}\r\n`, tags: labelled.tags },
      updates: { tags },
      drift: patching("sshKeys", { tags: {} }),
    }),
  },
  public_ip: {
    ...stored("publicIps", "/public-ips$"),
    async setUp(mock) {
      const [first, second] = await (await seedNetwork(mock)).seedInstance({ count: 2 });
      return {
        values: { instance_id: first.id, tags: labelled.tags },
        updates: { tags, instance_id: { value: second.id, seen: ({ instanceId }) => instanceId } },
        drift: patching("publicIps", { instanceId: null }),
      };
    },
  },
  public_ip_association: {
    createPath: "/associate$",
    find: async (mock, { public_ip_id, instance_id }) =>
      (await mock.object("publicIps", public_ip_id)).instanceId === instance_id,
    erase: (mock, { public_ip_id }) => mock.patch("publicIps", public_ip_id, { instanceId: null }),
    async setUp(mock) {
      const { id } = await (await seedNetwork(mock)).seedInstance();
      const { portId } = await mock.control("POST", `/objects/instances/${id}/ports`, {});
      const address = await mock.seed("publicIps");
      const port_id = (await mock.object("instances", id)).ports[0].portId;
      return {
        values: { public_ip_id: address.id, instance_id: id, port_id },
        updates: {},
        drift: { action: "replace", make: () => mock.patch("publicIps", address.id, { portId }) },
      };
    },
  },
  instance_port_security_groups: {
    createPath: "/ports/.*/security-groups$",
    /** A destroy makes no request, and the port only goes with its instance. */
    outlivesDestroy: true,
    find: async (mock, { instance_id }) => (await mock.objects("instances")).find(({ id }) => id === instance_id),
    erase: (mock, { instance_id }) => mock.remove("instances", instance_id),
    async setUp(mock) {
      const { seedInstance, group, other } = await seedNetwork(mock);
      const { id, ports } = await seedInstance();
      return {
        values: { instance_id: id, port_id: ports[0].portId, security_groups: [other.id] },
        updates: { security_groups: { value: [], seen: (found) => found.ports[0].securityGroupIds } },
        drift: { action: "update", make: () => mock.patch("instances", id, { securityGroupIds: [group.id] }) },
      };
    },
  },
  volume: {
    ...stored("volumes", "/volumes$"),
    async setUp(mock) {
      const source = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id });
      return {
        values: { ...labelled, size_gb: 10, snapshot_id: source.id },
        updates: { ...labels, size_gb: { value: 20, seen: ({ size }) => size } },
        drift: patching("volumes", { name: "drifted" }),
      };
    },
  },
  volume_attachment: {
    createPath: "/attach$",
    find: async (mock, { volume_id }) => (await mock.object("volumes", volume_id)).attachments?.[0],
    erase: (mock, { volume_id }) => mock.patch("volumes", volume_id, { instanceId: null }),
    async setUp(mock) {
      const [volume, { id }] = [await mock.seed("volumes"), await mock.seed("instances")];
      return {
        values: { volume_id: volume.id, instance_id: id, device_path: "/dev/vdc" },
        updates: {},
        drift: {
          action: "replace",
          make: () => mock.patch("volumes", volume.id, { instanceId: id, device: "/dev/vdd" }),
        },
      };
    },
  },
  snapshot: {
    ...stored("snapshots", "/snapshots$"),
    importId: ({ volume_id, id }) => `${volume_id}/${id}`,
    setUp: async (mock) => ({
      values: { ...labelled, volume_id: (await mock.seed("volumes")).id },
      updates: { tags },
      drift: patching("snapshots", { tags: {} }),
    }),
  },
};
