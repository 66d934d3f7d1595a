import { exportRules } from "../../engine";
import { backupDefaults, managedExportRules } from "../managed/shared";
import { mysqlBackup, postgresBackup } from "./backup";
import { mysql } from "./mysql";
import { postgres } from "./postgres";
import { mysqlReadReplica, postgresReadReplica } from "./read-replica";

export const rules = [
  exportRules(postgres, { ...managedExportRules, defaults: { ...backupDefaults, ha_enabled: false } }),
  exportRules(mysql, { ...managedExportRules, defaults: backupDefaults }),
  ...[postgresBackup, mysqlBackup].map((backup) => exportRules(backup, { arguments: () => ({ type: null }) })),
  ...[postgresReadReplica, mysqlReadReplica].map((replica) =>
    exportRules(replica, {
      addresses: ["private_ip"],
      arguments: ({ state, parent }) => (state.flavor_id === parent?.state.flavor_id ? { flavor_id: null } : {}),
    }),
  ),
];
