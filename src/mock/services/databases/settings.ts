import { choice, duration, serviceSettings, setting, toggle } from "../../platform/settings";
import { tagMap } from "../../platform/tags";

export const settings = serviceSettings({
  databaseIdIn202: toggle(true, "The 202 of a new database or replica holds its resourceId."),
  databaseBackupsByDefault: toggle(false, "A database is backed up unless its create says otherwise."),
  databaseMysqlHa: toggle(false, "A MySQL create takes haEnabled and echoes it, as it once did."),
  databaseRecovery: choice(
    ["byDefault", "onRequest", "dropped"],
    "When PostgreSQL with backups gets point-in-time recovery. With dropped, pitrEnabled is ignored and never shown.",
  ),
  databaseBaseBackupTime: duration(0, "Time from the start of archiving until there is a window to restore from."),
  databaseRestores: toggle(true, "With false, a restore answers 503."),
  databaseExtensions: choice(
    ["on", "notEnabled", "emptyCatalog"],
    "With notEnabled, changing extensions answers 403. With emptyCatalog, the catalog lists none.",
  ),
  databaseExtensionFailures: setting(tagMap, {}, "Extensions whose entry ends as failed, each with its detail."),
});
