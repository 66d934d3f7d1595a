const labels = { name: "it", description: "words" };

export default {
  volume: {
    kind: "volumes",
    async setUp(mock) {
      const source = await mock.seed("snapshots", { volumeId: (await mock.seed("volumes")).id });
      return {
        values: { ...labels, size_gb: 11, snapshot_id: source.id },
        updates: { name: "renamed", description: "new words", size_gb: 20 },
        drift: { name: "drifted" },
      };
    },
  },
  volume_attachment: {
    find: async (mock, { volume_id }) => (await mock.object("volumes", volume_id)).attachments?.[0],
    erase: (mock, { volume_id }) => mock.patch("volumes", volume_id, { instanceId: null }),
    async setUp(mock) {
      const [volume, { id }] = [await mock.seed("volumes"), await mock.seed("instances")];
      return {
        values: { volume_id: volume.id, instance_id: id, device_path: "/dev/vdc" },
        replacingDrift: () => mock.patch("volumes", volume.id, { instanceId: id, device: "/dev/vdd" }),
      };
    },
  },
  snapshot: {
    kind: "snapshots",
    setUp: async (mock) => ({
      values: { ...labels, volume_id: (await mock.seed("volumes")).id },
      replacements: { name: "other" },
      drift: { tags: {} },
    }),
  },
};
