import type { ApiService } from "../../engine";

export const compute: ApiService = {
  resources: {
    frostmoln_instance: async () => (await import("./instance")).instance,
    frostmoln_instance_port_security_groups: async () =>
      (await import("./instance-port-security-groups")).instancePortSecurityGroups,
    frostmoln_ssh_key: async () => (await import("./ssh-key")).sshKey,
  },
  dataSources: {
    frostmoln_instance: async () => (await import("./instance")).instanceLookup,
    frostmoln_flavor: async () => (await import("./flavors")).flavorLookup,
    frostmoln_flavors: async () => (await import("./flavors")).flavorsLookup,
    frostmoln_image: async () => (await import("./images")).imageLookup,
    frostmoln_images: async () => (await import("./images")).imagesLookup,
    frostmoln_regions: async () => (await import("./regions")).regionsLookup,
  },
  actions: {
    frostmoln_instance_power: async () => (await import("./instance-power")).instancePower,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
