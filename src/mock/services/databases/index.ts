import { fullVersion, reversed } from "../../platform/spellings";
import type { Service } from "../../service";
import { backupKind } from "./backups";
import { catalogRoutes } from "./catalog";
import { databaseKind } from "./instances";
import { replicaKind } from "./replicas";
import { settings } from "./settings";

export const databases: Service = {
  name: "databases",
  kinds: [databaseKind, backupKind, replicaKind],
  routes: catalogRoutes,
  settings,
  quotas: ["databases"],
  spellings: { typeVersion: fullVersion, engineVersion: fullVersion, extensions: reversed },
};
