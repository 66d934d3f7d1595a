import { lookupOf } from "../../engine";
import {
  BACKUP_POLICY,
  backupAttributes,
  changeSettings,
  managedService,
  NIGHTLY,
  planBackups,
  policyWhenEnabling,
} from "../managed/shared";
import { cacheAttributes, cacheDeclaration, planCache, resizeCache } from "./cache";

const nothingToBackUp = {
  summary: "Backups need persistence",
  detail: 'With persistence_mode "none", Redis writes nothing that could be backed up. Set backup_enabled = false.',
  at: "backup_enabled",
} as const;

export const redis = managedService({
  ...cacheDeclaration,
  noun: "Redis instance",
  doc: "A Redis server that the platform runs in one of your subnets.",
  software: "redis",
  loses: "all its data and its backups",
  attributes: { ...cacheAttributes("Redis", "7.4", ["rdb", "aof", "none"]), ...backupAttributes },
  validate({ backup_enabled, persistence_mode }, { error }) {
    const { summary, detail, at } = nothingToBackUp;
    if (backup_enabled === true && persistence_mode === "none") error(summary, detail, at);
  },
  plan(planning) {
    const { prior, config, planned, changed, set, refuse } = planning;
    planCache(planning);
    planBackups(planning);
    if (!prior && config.backup_schedule === null) set({ backup_schedule: NIGHTLY });
    if (changed("backup_enabled") && planned.backup_enabled === true && planned.persistence_mode === "none")
      refuse(nothingToBackUp);
  },
  async update(update) {
    await resizeCache(update);
    await changeSettings(update, ["name", ...BACKUP_POLICY], policyWhenEnabling(update));
  },
});

export const redisLookup = lookupOf(redis, {
  doc: "Finds a Redis instance by its ID.",
  omit: ["storage_gb", "size_bytes", ...BACKUP_POLICY],
  emptyTags: true,
});
