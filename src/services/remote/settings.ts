import type { Config } from "../../framework";
import { sshDefaults } from "./ssh-block";

/** The provider settings that these types read. */
export const remoteSettings = { ssh: sshDefaults };

export interface RemoteProvider {
  readonly settings: Config<typeof remoteSettings>;
}
