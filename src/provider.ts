import { createPlatform, type PlatformProvider, refuseIfReadOnly } from "./engine/provider/platform";
import { platformSettings } from "./engine/provider/settings";
import { checkDefaultTags } from "./engine/tags/default-tags";
import { trackDelete } from "./engine/write/other-deletes";
import { combineServices, provider } from "./framework";
import * as services from "./services";
import { type GatewayProvider, gatewaySettings } from "./services/appgw/settings";
import { type RemoteProvider, remoteSettings } from "./services/remote/settings";

const attributes = { ...platformSettings, ...gatewaySettings, ...remoteSettings };
type Configured = PlatformProvider & GatewayProvider & RemoteProvider;

const types = combineServices<Configured>(Object.values(services));

export const frostmoln = provider<typeof attributes, Configured>({
  source: "frostmoln/frostmoln",
  doc: "Takes a machine on the Frostmoln cloud from nothing to configured.",
  attributes,
  validate: checkDefaultTags,
  configure: (settings, { servesManyRuns, previous }) => ({
    settings,
    servesManyRuns,
    // What a run remembers is kept by the identity of these objects, so a copy forgets it and keeps the connection.
    platform: previous ? { ...previous.platform } : createPlatform(settings, types.resources),
  }),
  beforeChange: refuseIfReadOnly,
  aroundDelete: trackDelete,
  ...types,
});
