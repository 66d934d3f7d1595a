export default {
  image: {
    kind: "images",
    idAtOnce: true,
    failureReason: "could not convert",
    leftOut: {
      "a create fails, but leaves an object":
        "the create has no operation, and a failed conversion has tests of its own",
    },
    seen: {
      min_disk_gb: ({ minDisk }) => minDisk,
      min_ram_mb: ({ minRam }) => minRam,
      tags: ({ resourceTags }) => resourceTags,
    },
    async setUp(mock, { file }) {
      // The soak makes more images than the platform allows in an hour.
      await mock.set({ imageFormsPerHour: 10_000 });
      return {
        values: {
          name: "it",
          source_file: file("disk.raw", "a disk"),
          source_file_hash: "1",
          disk_format: "raw",
          os_distro: "debian",
        },
        updates: { name: "renamed", description: "words", default_user: "admin", min_disk_gb: 5, min_ram_mb: 512 },
        replacements: { source_file_hash: "2", os_distro: "ubuntu" },
      };
    },
  },
};
