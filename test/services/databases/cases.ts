import { seedManaged, seedPlace } from "../../support/managed";

const instance = (version, otherVersion, more = {}) => ({
  kind: "databases",
  idAtOnce: true,
  movesByItself: ["latest_restorable_time"],
  seen: {
    extensions: ({ extensions }) => extensions.filter((one) => one.status === "enabled").map(({ name }) => name),
  },
  olderState: ({ flavor_id, ...rest }, schemaVersion) => ({
    ...rest,
    [schemaVersion ? "flavor_id" : "flavor"]: flavor_id,
  }),
  setUp: async (mock) => ({
    values: {
      name: "it",
      version,
      flavor_id: "db.gp1.small",
      storage_gb: 20,
      ...(await seedPlace(mock)),
      ...more.values,
    },
    updates: {
      name: "renamed",
      storage_gb: 40,
      ...more.updates,
      backup_schedule: "0 3 * * *",
      backup_retention_days: 60,
    },
    refused: {
      flavor_id: "db.gp1.medium",
      storage_gb: 10,
      parameter_group_id: "11111111-2222-4333-8444-555555555555",
      ...more.refused,
    },
    replacements: { version: otherVersion },
  }),
});

const child = (kind, type) => ({
  kind,
  idAtOnce: kind === "databaseReplicas",
  setUp: async (mock) => ({
    values: { name: "it", instance_id: (await seedManaged(mock, "databases", { type })).id },
    replacements: { name: "other" },
  }),
});

export default {
  postgres_instance: instance("16", "17", {
    values: { backup_enabled: true },
    updates: { extensions: ["hstore"], pitr_enabled: false, backup_enabled: false },
    refused: { restore_from: { source_instance_id: "db_other", backup_id: "dbb_other" } },
  }),
  mysql_instance: instance("8.0", "8.4", { updates: { backup_enabled: true }, refused: { ha_enabled: true } }),
  postgres_backup: child("databaseBackups", "postgresql"),
  mysql_backup: child("databaseBackups", "mysql"),
  postgres_read_replica: child("databaseReplicas", "postgresql"),
  mysql_read_replica: child("databaseReplicas", "mysql"),
};
