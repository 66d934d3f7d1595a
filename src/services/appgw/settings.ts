import type { PlatformProvider } from "../../engine";
import { bool, type Config, optional } from "../../framework";

/** The provider settings that these types read. */
export const gatewaySettings = {
  apply_gateway_changes: optional(
    bool,
    "Whether each change to the parts of an application gateway is put in use as it is made, with no `frostmoln_appgw_config_apply`. Defaults to `false`.",
  ),
};

export interface GatewayProvider extends PlatformProvider {
  readonly settings: Config<typeof gatewaySettings>;
}

export const appliesChanges = ({ settings, platform }: GatewayProvider): boolean =>
  settings.apply_gateway_changes === true && platform.unknownSettings.length === 0;
