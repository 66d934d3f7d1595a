import { exportRules } from "../../engine";
import { backupDefaults, managedExportRules } from "../managed/shared";
import { DEFAULTS } from "./cache";
import { redis } from "./redis";
import { valkey } from "./valkey";

const defaults = { ...DEFAULTS, storage_gb: 10 };

export const rules = [
  exportRules(redis, { ...managedExportRules, defaults: { ...defaults, ...backupDefaults } }),
  exportRules(valkey, { ...managedExportRules, defaults }),
];
