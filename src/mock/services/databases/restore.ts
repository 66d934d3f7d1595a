import * as v from "valibot";
import type { Call } from "../../http/call";
import { write } from "../../http/write";
import { target } from "../../kind/locate";
import { initialTags } from "../../platform/record";
import { conflict, invalidInput, optionalText, parse, Refusal, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { creation } from "../../platform/work";
import { newInstance } from "../managed/shared";
import { OFFER } from "./catalog";
import { freshDatabase, startDatabase } from "./create";
import { mergedPolicy } from "./policy";
import { backups, type Database, databases } from "./records";
import { offersRecovery, restorableWindow, rfc3339 } from "./recovery";
import { settings } from "./settings";
import { databaseWire } from "./wire";

const restoreSchema = v.object({
  targetName: requiredText,
  backupId: optionalText,
  pitrTimestamp: optionalText,
  tags: optionalTags,
});

function checkBackup(tenant: Tenant, source: Database, id: string): void {
  const backup = backups.find(tenant, id, source);
  if (!backup) throw invalidInput(`backup ${id} does not belong to this instance`);
  if (backup.type === "base") throw invalidInput("a base backup cannot be named in a restore");
  if (!["completed", "available"].includes(backup.status)) throw invalidInput(`the backup is ${backup.status}`);
}

function checkTime(tenant: Tenant, source: Database, text: string): void {
  const time = v.is(v.pipe(v.string(), v.isoTimestamp()), text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw invalidInput("pitrTimestamp must be an RFC 3339 time");
  const window = restorableWindow(tenant, source);
  if (window && time >= window.earliest && time <= window.latest) return;
  const details = window && { earliest: rfc3339(window.earliest), latest: rfc3339(window.latest) };
  throw new Refusal(400, "pitr_out_of_window", "that time cannot be restored", { siblings: { details } });
}

export function restore(call: Call) {
  const { tenant } = call;
  const source = target(databases, call);
  if (!settings.of(tenant).databaseRestores) throw new Refusal(503, "service_unavailable", "restores are switched off");
  const { targetName: name, backupId, pitrTimestamp, tags: sent } = parse(restoreSchema, call.body);
  if (!backupId === !pitrTimestamp) throw invalidInput("give either backupId or pitrTimestamp");
  if (Buffer.byteLength(name) > 63) throw invalidInput("targetName must be at most 63 bytes");
  if (backupId) checkBackup(tenant, source, backupId);
  if (pitrTimestamp) checkTime(tenant, source, pitrTimestamp);

  const { type, version: typeVersion, flavorId, subnet, storageGb } = source;
  const context = { tenant, tags: initialTags(tenant, strictTags, sent) };
  const isOverQuota = databases.count(tenant) >= (tenant.settings.quota.databases ?? Infinity);
  const copy = () =>
    newInstance(OFFER, { name, type, typeVersion, flavorId, subnetId: subnet.id }, context, () => ({
      ...freshDatabase(type, storageGb, source.haEnabled),
      ...mergedPolicy(source, {}, storageGb),
      ...(offersRecovery(tenant, type) && { pitrCapable: true, pitrEnabled: source.pitrEnabled ?? false }),
      sizeBytes: source.sizeBytes,
      restoredFrom: source,
    }));
  const work = creation<Database>(databases.type, {
    insert: () => databases.add(tenant, copy()),
    remove: (database) => databases.remove(tenant, database),
    readyStatus: isOverQuota ? "error" : undefined,
    done: (database) => startDatabase(database, tenant),
  });
  return write(call, work, { mode: "status", wire: databaseWire, status: 202 });
}

databases.beforeDelete((tenant, database) => {
  if (database.restoredFrom && database.status === "creating") throw conflict("the instance is still being restored");
  if (databases.all(tenant).some((copy) => copy.restoredFrom === database && copy.status === "creating")) {
    throw new Refusal(409, "restore_from_instance_in_progress", "a restore from this instance is running");
  }
});
