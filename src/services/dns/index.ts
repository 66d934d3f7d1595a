import type { ApiService } from "../../engine";

export const dns: ApiService = {
  resources: {
    frostmoln_dns_zone: async () => (await import("./zone")).dnsZone,
    frostmoln_dns_record: async () => (await import("./record")).dnsRecord,
  },
  dataSources: {
    frostmoln_dns_zone: async () => (await import("./zone")).dnsZoneLookup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
