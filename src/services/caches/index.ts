import type { ApiService } from "../../engine";

export const caches: ApiService = {
  resources: {
    frostmoln_redis_instance: async () => (await import("./redis")).redis,
    frostmoln_valkey_instance: async () => (await import("./valkey")).valkey,
  },
  dataSources: {
    frostmoln_redis_instance: async () => (await import("./redis")).redisLookup,
    frostmoln_valkey_instance: async () => (await import("./valkey")).valkeyLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
