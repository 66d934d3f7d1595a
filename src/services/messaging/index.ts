import type { ApiService } from "../../engine";

export const messaging: ApiService = {
  resources: {
    frostmoln_messaging_instance: async () => (await import("./instance")).broker,
    frostmoln_messaging_vhost: async () => (await import("./vhost")).vhost,
    frostmoln_messaging_user: async () => (await import("./user")).user,
    frostmoln_messaging_permission: async () => (await import("./permission")).permission,
  },
  dataSources: {
    frostmoln_messaging_instance: async () => (await import("./instance")).brokerLookup,
    frostmoln_messaging_vhost: async () => (await import("./vhost")).vhostLookup,
    frostmoln_messaging_user: async () => (await import("./user")).userLookup,
    frostmoln_messaging_permission: async () => (await import("./permission")).permissionLookup,
  },
  ephemeralResources: {
    frostmoln_messaging_user: async () => (await import("./credentials")).userCredentials,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
