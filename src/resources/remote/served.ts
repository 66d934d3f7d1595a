import type { Config, Served } from "../../framework";

/** The provider settings that these types read. */
export const remoteSettings = {};

export interface RemoteProvider {
  readonly settings: Config<typeof remoteSettings>;
}

// Entries look like: frostmoln_file: async () => (await import("./file")).file
export const remote: Pick<Served<RemoteProvider>, "resources" | "actions"> = { resources: {}, actions: {} };
