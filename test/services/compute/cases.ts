import { DEBIAN, PUBLIC_KEY, seedNetwork, UBUNTU } from "../../support/cloud";

export default {
  instance: {
    kind: "instances",
    seen: { security_groups: ({ securityGroupIds }) => securityGroupIds },
    untested: { power_state: "The platform shows it as a status. power-state.test.ts changes it." },
    async setUp(mock) {
      const { placement, other } = await seedNetwork(mock);
      return {
        values: { name: "it", flavor_id: "gp1.small", image_id: UBUNTU, ...placement },
        updates: { name: "renamed", flavor_id: "gp1.medium", security_groups: [other.id] },
        replacements: { image_id: DEBIAN },
        refused: { user_data: `#!/bin/sh\n${"#".repeat(70_000)}` },
        drift: { name: "drifted" },
      };
    },
  },
  ssh_key: {
    kind: "sshKeys",
    setUp: () => ({ values: { name: "it", public_key: `${PUBLIC_KEY}\r\n` }, drift: { tags: {} } }),
  },
  instance_port_security_groups: {
    isSetting: true,
    // A destroy makes no request, and the port only goes with its instance.
    outlivesDestroy: true,
    find: async (mock, { instance_id }) => (await mock.objects("instances")).find(({ id }) => id === instance_id),
    erase: (mock, { instance_id }) => mock.remove("instances", instance_id),
    seen: { security_groups: ({ ports }) => ports[0].securityGroupIds },
    async setUp(mock) {
      const { seedInstance, group, other } = await seedNetwork(mock);
      const { id, ports } = await seedInstance();
      return {
        values: { instance_id: id, port_id: ports[0].portId, security_groups: [other.id] },
        updates: { security_groups: [] },
        drift: () => mock.patch("instances", id, { securityGroupIds: [group.id] }),
      };
    },
  },
};
