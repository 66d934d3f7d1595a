import type { Wire } from "../../http/call";
import { instanceWire } from "../managed/shared";
import { type Database, databases, portNumber } from "./records";

export const databaseWire: Wire<Database> = (database, spell, tenant) =>
  instanceWire(database, spell, tenant, "db", {
    id: databases.spell(spell, database),
    port: portNumber(database),
    publicIp: database.publicIp,
    adminUsername: database.type === "mysql" ? "mysqladmin" : "pgadmin",
    haEnabled: database.haEnabled,
    haStatus: database.haEnabled && database.status === "creating" ? "provisioning" : database.haStatus,
    parameterGroupId: database.parameterGroupId,
    backupEnabled: database.backupEnabled,
    backupSchedule: database.backupSchedule,
    backupRetentionDays: database.backupRetentionDays,
    pitrEnabled: database.pitrEnabled,
    pitrCapable: database.pitrCapable,
  });
