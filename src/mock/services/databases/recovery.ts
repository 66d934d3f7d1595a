import { later } from "../../platform/later";
import { newRecord } from "../../platform/record";
import { conflict, Refusal } from "../../platform/refusal";
import { type Tenant, timestamp } from "../../platform/tenant";
import { isArchiving, mergedPolicy, type PolicyInput } from "./policy";
import { backups, type Database, type Policy } from "./records";
import { settings } from "./settings";

const COOLDOWN = 24 * 3_600_000;

const now = (tenant: Tenant) => Math.floor((Date.now() + tenant.settings.clockSkew) / 1000) * 1000;
export const rfc3339 = (time: number) => new Date(time).toISOString().replace(".000Z", "Z");

export const offersRecovery = (tenant: Tenant, type: string) =>
  type === "postgresql" && settings.of(tenant).databaseRecovery !== "dropped";

export function firstPolicy(tenant: Tenant, type: string, input: PolicyInput, storageGb: number): Policy {
  const { databaseBackupsByDefault, databaseRecovery } = settings.of(tenant);
  const backupEnabled = input.backupEnabled ?? databaseBackupsByDefault;
  const pitrEnabled = offersRecovery(tenant, type)
    ? (input.pitrEnabled ?? (backupEnabled && databaseRecovery === "byDefault"))
    : undefined;
  return mergedPolicy({ backupEnabled, pitrCapable: pitrEnabled }, { ...input, pitrEnabled }, storageGb);
}

/** The window opens with the first base backup. */
export function startArchiving(tenant: Tenant, database: Database): void {
  later(tenant, settings.of(tenant).databaseBaseBackupTime, () => {
    if (database.gone || !isArchiving(database) || database.windowStart !== undefined) return;
    database.windowStart = now(tenant);
    backups.add(tenant, {
      ...newRecord(tenant, "completed", { name: "base" }),
      parent: database,
      type: "base",
      completedAt: timestamp(tenant.settings),
      platformMade: true,
    });
  });
}

export function checkMayArchive(tenant: Tenant, database: Database): void {
  if (!database.pitrCapable) throw conflict("this instance was created without point-in-time recovery");
  const until = (database.archivingStoppedAt ?? -Infinity) + COOLDOWN;
  if (isArchiving(database) || now(tenant) >= until) return;
  const details = { reason: "pitr_cooldown", retryAfter: rfc3339(until) };
  throw new Refusal(409, "conflict", "recovery was turned off less than 24 hours ago", { siblings: { details } });
}

export function setPolicy(tenant: Tenant, database: Database, policy: Policy): void {
  const wasArchiving = isArchiving(database);
  Object.assign(database, policy);
  if (isArchiving(database) === wasArchiving) return;
  if (wasArchiving) Object.assign(database, { archivingStoppedAt: now(tenant), windowStart: undefined });
  else startArchiving(tenant, database);
}

export function restorableWindow(tenant: Tenant, database: Database) {
  const { windowStart, windowEndShown = 0 } = database;
  if (windowStart === undefined || database.pitrArchivePausedReason === "tenant_cap") return undefined;
  return { earliest: windowStart, latest: Math.max(now(tenant), windowEndShown) };
}

/** Only the GET of one instance has these. The window's end moves each time, even within one second. */
export function windowWire(tenant: Tenant, database: Database) {
  if (database.windowEndShown !== undefined) database.windowEndShown += 1000;
  const window = restorableWindow(tenant, database);
  database.windowEndShown = window?.latest;
  return {
    earliestRestorableTime: window && rfc3339(window.earliest),
    latestRestorableTime: window && rfc3339(window.latest),
    pitrArchivePausedReason: database.pitrArchivePausedReason || undefined,
  };
}
