import type { Served } from "../../framework";

// Entries look like: frostmoln_ct_config: async () => (await import("./ct-config")).ctConfig
export const userData: Pick<Served<unknown>, "dataSources" | "functions"> = { dataSources: {}, functions: {} };
