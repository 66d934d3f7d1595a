import type { Service } from "../../service";
import { cacheKind } from "./caches";
import { credentialKind } from "./credentials";
import { registryKind } from "./registry";
import { artifactKind, repositoryKind } from "./repositories";
import { retentionKind } from "./retention";
import { settings } from "./settings";

export const registry: Service = {
  name: "registry",
  kinds: [registryKind, cacheKind, credentialKind, retentionKind, repositoryKind, artifactKind],
  settings,
  quotas: ["registryCaches", "registryCredentials"],
};
