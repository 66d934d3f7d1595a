import type { ApiService } from "../../engine";

export const secrets: ApiService = {
  resources: {
    frostmoln_secret: async () => (await import("./secret")).secret,
  },
  dataSources: {
    frostmoln_secret: async () => (await import("./secret")).secretLookup,
  },
  ephemeralResources: {
    frostmoln_secret: async () => (await import("./value")).secretValue,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
