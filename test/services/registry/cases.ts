async function enable(mock) {
  if ((await mock.objects("containerRegistries")).length === 0) await mock.seed("containerRegistries");
}

export default {
  container_registry: {
    kind: "containerRegistries",
    key: () => "only",
    onlyOne: true,
    outlivesDestroy: true,
    setUp: async () => ({ values: {} }),
  },
  container_registry_cache: {
    kind: "registryCaches",
    notImported: ["username", "password"],
    async setUp(mock) {
      await enable(mock);
      return {
        values: { upstream: "ghcr", username: "me", password: "first-password" },
        replacements: { upstream: "quay", password: "second-password" },
      };
    },
  },
  container_registry_credential: {
    kind: "registryCredentials",
    neverAdopted: true,
    async setUp(mock) {
      await enable(mock);
      return { values: { name: "it", capability: "push" }, replacements: { capability: "pull" } };
    },
  },
  container_registry_retention: {
    kind: "registryRetentions",
    key: () => "only",
    onlyOne: true,
    async setUp(mock) {
      await enable(mock);
      return {
        values: { keep_last_tagged: 10 },
        updates: { keep_last_tagged: 20, delete_untagged_after_days: 7 },
        drift: { keepLastTagged: 3 },
      };
    },
  },
};
