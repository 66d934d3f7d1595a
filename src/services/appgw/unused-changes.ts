// Whether a gateway serves what it has stored, and the one warning for each gateway that does not.

import { idKey } from "../../api/ids";
import { type PlatformProvider, perRun } from "../../engine";

interface Configuration {
  readonly name?: unknown;
  readonly config_generation?: unknown;
  readonly config_revision?: unknown;
  readonly config_status?: unknown;
}

export const isInUse = ({ config_status, config_generation, config_revision }: Configuration): boolean =>
  config_status === "applied" && config_revision === config_generation;

export const hasUnusedChanges = (gateway: Configuration): boolean =>
  Boolean(gateway.config_generation) && !isInUse(gateway);

const warnedOf = perRun(() => new Set<string>());

export function warnIfNotInUse(
  id: string,
  gateway: Configuration,
  { provider, warn }: { provider: PlatformProvider; warn(summary: string, detail: string): void },
): void {
  const { name, config_generation: stored, config_revision: inUse, config_status: status } = gateway;
  if (!hasUnusedChanges(gateway) || status === "applying" || warnedOf(provider).has(idKey(id))) return;
  warnedOf(provider).add(idKey(id));
  warn(
    `The application gateway "${name}" has changes that are not in use`,
    `It has stored generation ${stored} and runs ${inUse ?? "none"}, and its config_status is ${status}. The next config apply puts them in use, also those made outside Terraform. A frostmoln_appgw_config_apply plans one, and so does apply_gateway_changes = true on the provider.`,
  );
}
