import { provider } from "./framework";
import { type RemoteProvider, remote, remoteSettings } from "./resources/remote/served";
import { userData } from "./resources/userdata/served";

const attributes = { ...remoteSettings };

export const frostmoln = provider<typeof attributes, RemoteProvider>({
  source: "frostmoln/frostmoln",
  doc: "Takes a machine on the Frostmoln cloud from nothing to configured.",
  attributes,
  configure: (settings) => ({ settings }),
  resources: { ...remote.resources },
  dataSources: { ...userData.dataSources },
  actions: { ...remote.actions },
  functions: { ...userData.functions },
});
