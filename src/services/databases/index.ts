import type { ApiService } from "../../engine";

export const databases: ApiService = {
  resources: {
    frostmoln_postgres_instance: async () => (await import("./postgres")).postgres,
    frostmoln_postgres_backup: async () => (await import("./backup")).postgresBackup,
    frostmoln_postgres_read_replica: async () => (await import("./read-replica")).postgresReadReplica,
    frostmoln_mysql_instance: async () => (await import("./mysql")).mysql,
    frostmoln_mysql_backup: async () => (await import("./backup")).mysqlBackup,
    frostmoln_mysql_read_replica: async () => (await import("./read-replica")).mysqlReadReplica,
  },
  dataSources: {
    frostmoln_postgres_instance: async () => (await import("./instance-lookups")).postgresLookup,
    frostmoln_mysql_instance: async () => (await import("./instance-lookups")).mysqlLookup,
    frostmoln_postgres_versions: async () => (await import("./versions")).postgresVersions,
    frostmoln_mysql_versions: async () => (await import("./versions")).mysqlVersions,
    frostmoln_database_types: async () => (await import("./versions")).databaseTypes,
    frostmoln_database_engines: async () => (await import("./versions")).databaseEngines,
  },
  exportRules: async () => (await import("./export-rules")).rules,
};
