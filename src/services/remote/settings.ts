import type { Config } from "../../framework";
import { sshDefaults } from "./ssh-block";

/** The provider settings that these types read. */
export const remoteSettings = { ssh: sshDefaults };

export interface RemoteProvider {
  readonly settings: Config<typeof remoteSettings>;
  /** `readOnly` names the setting that forbids changes, if any. */
  readonly platform: { readonly readOnly: string | null };
  /** Whether one process sees several plans of the same resources, as under `terraform test`. */
  readonly servesManyRuns?: boolean;
}
