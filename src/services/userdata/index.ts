import type { Service } from "../../framework";

export const userdata: Service<unknown> = {
  dataSources: {
    frostmoln_cloudinit_config: async () => (await import("./cloudinit-config")).cloudinitConfig,
    frostmoln_ct_config: async () => (await import("./ct-config")).ctConfig,
  },
  functions: {
    cloud_config: async () => (await import("./cloud-config-function")).cloudConfigFunction,
    ignition: async () => (await import("./ignition-function")).ignitionFunction,
  },
};
