import type { PlatformProvider } from "../../engine";
import { bool, type Config, optional } from "../../framework";

/** The provider settings that these types read. */
export const gatewaySettings = {
  apply_gateway_changes: optional(
    bool,
    "Whether the provider runs a config apply after each change to an application gateway's listeners, routes, backends and other parts, so that you need no `frostmoln_appgw_config_apply`. Defaults to `false`.",
  ),
};

export interface GatewayProvider extends PlatformProvider {
  readonly settings: Config<typeof gatewaySettings>;
}

export const appliesChanges = ({ settings, platform }: GatewayProvider): boolean =>
  settings.apply_gateway_changes === true && platform.unknownSettings.length === 0;
