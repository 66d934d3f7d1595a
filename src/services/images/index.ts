import type { ApiService } from "../../engine";

export const images: ApiService = {
  resources: { frostmoln_image: async () => (await import("./image")).image },
  exportRules: async () => (await import("./export-rules")).rules,
};
