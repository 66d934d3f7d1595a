export default {
  image: {
    kind: "images",
    idAtOnce: true,
    failureReason: "could not convert",
    skip: {
      "an older twin is named, and never taken": "a finished image is no twin of a new one, which is still queued",
      "a create fails, but leaves an object":
        "the create has no operation, and a failed conversion has tests of its own",
    },
    seen: {
      min_disk_gb: ({ minDisk }) => minDisk,
      min_ram_mb: ({ minRam }) => minRam,
      tags: ({ resourceTags }) => resourceTags,
    },
    setUp: async (_, { file }) => ({
      values: {
        name: "it",
        source_file: file("disk.raw", "a disk"),
        source_file_hash: "1",
        disk_format: "raw",
        os_distro: "debian",
      },
      updates: { name: "renamed", description: "words", default_user: "admin", min_disk_gb: 5, min_ram_mb: 512 },
      replacements: { source_file_hash: "2", os_distro: "ubuntu" },
    }),
  },
};
