import * as v from "valibot";
import { byTag, kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { conflict, invalidInput, optionalText, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { timestamp } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import { backups, checkIdle, databases } from "./records";

export const backupKind = kind(backups, {
  name: "databaseBackups",
  path: "/databases/:database/backups",
  wire: (backup, spell) => ({
    id: backups.spell(spell, backup),
    instanceId: databases.spell(spell, backup.parent),
    name: backup.name,
    type: backup.type,
    status: backup.status,
    sizeBytes: backup.completedAt ? 52_428_800 : undefined,
    startedAt: backup.createdAt,
    completedAt: backup.completedAt,
    tags: shownTags(backup),
  }),
  tagRules: strictTags,
  badBody: invalidInput,
  create: {
    mode: "status",
    body: v.object({ name: requiredText, type: optionalText, tags: optionalTags }),
    make({ name, type = "full" }, { tenant, parent, tags, call }) {
      if (call) {
        if (!["full", "incremental", "binlog"].includes(type)) throw invalidInput(`type ${type} cannot be asked for`);
        checkIdle(tenant, parent);
      }
      return { ...newRecord(tenant, "in_progress", { name, tags }), parent, type };
    },
    readyStatus: "completed",
    done(backup, tenant) {
      backup.completedAt = timestamp(tenant.settings);
    },
  },
  list: { key: "backups", filters: { tag: byTag } },
  update: { method: "PATCH", body: v.strictObject({ tags: optionalTags }) },
  delete: {
    check({ type }) {
      if (type === "base") throw conflict("a base backup belongs to the platform");
    },
  },
  control: { parentField: "instanceId", seedDefaults: { name: "seeded" } },
});
