import type { ApiService } from "../../engine";

export const storage: ApiService = {
  resources: {
    frostmoln_volume: async () => (await import("./volume")).volume,
    frostmoln_volume_attachment: async () => (await import("./volume-attachment")).volumeAttachment,
    frostmoln_snapshot: async () => (await import("./snapshot")).snapshot,
  },
  dataSources: {
    frostmoln_volume: async () => (await import("./volume-lookup")).volumeLookup,
    frostmoln_volume_tiers: async () => (await import("./volume-tiers")).volumeTiersLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
