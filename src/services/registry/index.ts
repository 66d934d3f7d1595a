import type { ApiService } from "../../engine";

export const registry: ApiService = {
  resources: {
    frostmoln_container_registry: async () => (await import("./registry")).containerRegistry,
    frostmoln_container_registry_cache: async () => (await import("./cache")).cache,
    frostmoln_container_registry_credential: async () => (await import("./credential")).credential,
    frostmoln_container_registry_retention: async () => (await import("./retention")).retention,
  },
  dataSources: {
    frostmoln_container_registry: async () => (await import("./registry")).registryLookup,
    frostmoln_container_registry_artifacts: async () => (await import("./contents")).artifactsLookup,
    frostmoln_container_registry_cache_upstreams: async () => (await import("./upstreams")).upstreamsLookup,
    frostmoln_container_registry_repositories: async () => (await import("./contents")).repositoriesLookup,
  },
  ephemeralResources: {
    frostmoln_container_registry_credential: async () => (await import("./credential")).ephemeralCredential,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
