import type { Config, Served } from "../../framework";
import { sshDefaults } from "./ssh-block";

/** The provider settings that these types read. */
export const remoteSettings = { ssh: sshDefaults };

export interface RemoteProvider {
  readonly settings: Config<typeof remoteSettings>;
}

export const remote: Pick<Served<RemoteProvider>, "resources" | "actions"> = {
  resources: {
    frostmoln_file: async () => (await import("./file")).file,
    frostmoln_remote_exec: async () => (await import("./remote-exec")).remoteExec,
  },
  actions: {
    frostmoln_remote_exec: async () => (await import("./remote-exec-action")).remoteExecAction,
  },
};
