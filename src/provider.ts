import { checkDefaultTags } from "./engine/default-tags";
import { createPlatform, type PlatformProvider, refuseIfReadOnly } from "./engine/platform";
import { platformSettings } from "./engine/settings";
import { combineServices, provider } from "./framework";
import * as services from "./services";
import { type RemoteProvider, remoteSettings } from "./services/remote/settings";

const attributes = { ...platformSettings, ...remoteSettings };
type Configured = PlatformProvider & RemoteProvider;

export const frostmoln = provider<typeof attributes, Configured>({
  source: "frostmoln/frostmoln",
  doc: "Takes a machine on the Frostmoln cloud from nothing to configured.",
  attributes,
  validate: checkDefaultTags,
  configure: (settings) => ({ settings, platform: createPlatform(settings) }),
  beforeChange: refuseIfReadOnly,
  ...combineServices<Configured>(Object.values(services)),
});
