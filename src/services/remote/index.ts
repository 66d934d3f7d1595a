import type { Service } from "../../framework";
import { withSerial } from "./serial";
import type { RemoteProvider } from "./settings";

export const remote: Service<RemoteProvider> = {
  resources: {
    frostmoln_file: async () => withSerial((await import("./file")).file),
    frostmoln_file_block: async () => withSerial((await import("./file-block")).fileBlock),
    frostmoln_directory: async () => withSerial((await import("./directory")).directory),
    frostmoln_symlink: async () => withSerial((await import("./symlink")).symlink),
    frostmoln_remote_exec: async () => withSerial((await import("./remote-exec")).remoteExec),
  },
  dataSources: {
    frostmoln_file: async () => (await import("./file-read")).fileDataSource,
  },
  ephemeralResources: {
    frostmoln_file: async () => (await import("./file-read")).ephemeralFile,
    frostmoln_tunnel: async () => (await import("./tunnel")).tunnel,
  },
  actions: {
    frostmoln_remote_exec: async () => (await import("./remote-exec-action")).remoteExecAction,
  },
};
