import { seedPlace } from "../../support/managed";

const cache = (version, updates, replacements) => ({
  kind: "caches",
  setUp: async (mock) => ({
    values: { name: "it", version, flavor_id: "cache.gp1.small", ...(await seedPlace(mock)) },
    updates: { name: "renamed", storage_gb: 20, flavor_id: "cache.mo1.small", ...updates },
    refused: { storage_gb: 5, persistence_mode: "aof", eviction_policy: "allkeys-lru" },
    replacements,
  }),
});

const backups = { backup_enabled: true, backup_schedule: "0 3 * * *", backup_retention_days: 60 };

export default {
  redis_instance: cache("7.2", backups, { version: "7.4" }),
  valkey_instance: cache("8.1", {}, { require_tls: false }),
};
