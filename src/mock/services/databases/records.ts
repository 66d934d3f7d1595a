import { store } from "../../kind/store";
import type { Stored } from "../../platform/record";
import { conflict } from "../../platform/refusal";
import type { Tenant } from "../../platform/tenant";
import { checkRunning, instanceStore, type Managed } from "../managed/shared";
import type { Port } from "../network/shared";

export interface Policy {
  backupEnabled: boolean;
  backupSchedule?: string;
  /** The server chose the schedule, and so may choose again. */
  ownsSchedule?: boolean;
  backupRetentionDays?: number;
  /** Absent on MySQL, and on instances from before recovery. */
  pitrEnabled?: boolean;
  pitrCapable?: boolean;
}

export interface Database extends Managed, Policy {
  storageGb: number;
  haEnabled: boolean;
  haStatus: string;
  parameterGroupId?: string;
  publicIp?: string;
  /** These three are in ms, on the platform's clock. */
  archivingStoppedAt?: number;
  windowStart?: number;
  windowEndShown?: number;
  pitrArchivePausedReason?: string;
  /** It is being restored for as long as its status is "creating". */
  restoredFrom?: Database;
  extensions: Map<string, { status: string; detail?: string }>;
  extensionRevision: number;
  changingExtensions?: boolean;
  /** The detail with which the next change of extensions fails. */
  nextExtensionFailure?: string;
  restarts: number;
}

export interface Backup extends Stored {
  parent: Database;
  type: string;
  completedAt?: string;
}

export interface Replica extends Stored {
  parent: Database;
  flavorId: string;
  port: Port;
  replicationLagBytes: number;
  hasDataVolume: boolean;
}

export const databases = instanceStore<Database>({ noun: "database instance", prefix: "db", resourceType: "database" });
export const backups = store<Backup>({ noun: "backup", prefix: "dbb", parent: databases, errorStatus: "failed" });
export const replicas = store<Replica>({ noun: "read replica", prefix: "dbr", parent: databases });

export const portNumber = ({ type }: Database) => (type === "mysql" ? 3306 : 5432);

export function checkNoBackup(tenant: Tenant, database: Database): void {
  if (backups.all(tenant, database).some(({ status }) => status === "in_progress")) {
    throw conflict("a backup is in progress");
  }
}

export const ANOTHER_OPERATION = "another operation is already running on this instance";

export function checkIdle(tenant: Tenant, database: Database): void {
  checkRunning(database);
  checkNoBackup(tenant, database);
  if (database.changingExtensions) throw conflict(ANOTHER_OPERATION);
}
