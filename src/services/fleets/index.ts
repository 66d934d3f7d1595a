import type { ApiService } from "../../engine";

export const fleets: ApiService = {
  resources: {
    frostmoln_launch_template: async () => (await import("./launch-template")).launchTemplate,
    frostmoln_scale_group: async () => (await import("./scale-group")).scaleGroup,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
