import {
  bool,
  checkId,
  computed,
  idType,
  lookupOf,
  nullable,
  nullableNonZero,
  nullableString,
  optionalComputed,
} from "../../engine";
import { mysql } from "./mysql";
import { postgres } from "./postgres";

const options = {
  by: ["id", "name"],
  emptyTags: true,
  attributes: {
    id: optionalComputed(idType, "ID of the instance. Set this or `name`.", { check: checkId }),
    type: computed(nullableString, "`postgresql` or `mysql`.", { read: ["type", "engine"] }),
    security_group_id: computed(
      nullable(idType),
      "ID of the security group that the platform manages for the instance.",
    ),
    ha_enabled: computed(bool, "Whether the instance was created with a standby server."),
    backup_retention_days: computed(nullableNonZero, "Number of days for which backups are kept."),
  },
} as const;

export const postgresLookup = lookupOf(postgres, { doc: "Finds a PostgreSQL instance by its ID or name.", ...options });
export const mysqlLookup = lookupOf(mysql, { doc: "Finds a MySQL instance by its ID or name.", ...options });
