import type { ApiService } from "../../engine";

export const tenant: ApiService = {
  resources: {
    frostmoln_tenant_default_tags: async () => (await import("./default-tags")).defaultTags,
    frostmoln_tag_color: async () => (await import("./tag-color")).tagColor,
  },
  dataSources: {
    frostmoln_tenant_default_tags: async () => (await import("./default-tags")).defaultTagsLookup,
    frostmoln_tag_colors: async () => (await import("./tag-color")).tagColorsLookup,
    frostmoln_tenant_quotas: async () => (await import("./quotas")).quotasLookup,
    frostmoln_ca_bundle: async () => (await import("./ca-bundle")).caBundleLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
