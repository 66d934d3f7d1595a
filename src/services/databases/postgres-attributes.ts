import {
  bool,
  checkId,
  computed,
  idType,
  notEmpty,
  nullable,
  nullableString,
  object,
  optional,
  optionalComputed,
  required,
  setOf,
  spelled,
  string,
} from "../../engine";
import { databaseAttributes } from "./instance";
import { POSTGRES } from "./software";

const RFC_3339 = /^(\d{4}-\d\d-\d\d)T([01]\d|2[0-3]):\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/;

export function checkTime(text: string): string | undefined {
  const day = RFC_3339.exec(text)?.[1];
  // Date takes the 31st of any month.
  const isTime = day && !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day);
  return isTime ? undefined : `${JSON.stringify(text)} is not a time in RFC 3339 form, such as "2026-10-01T12:00:00Z".`;
}

const fractionOf = (time: string) => Number(/\.\d+/.exec(time)?.[0] ?? 0);
const instant = spelled((a, b) => a === b || (Date.parse(a) === Date.parse(b) && fractionOf(a) === fractionOf(b)));

const restoreSource = object({
  source_instance_id: required(idType, "The `id` of the `frostmoln_postgres_instance` to restore from.", {
    check: checkId,
  }),
  point_in_time: optional(instant, "Time to restore to, in RFC 3339 form. Set this or `backup_id`.", {
    check: checkTime,
  }),
  backup_id: optional(idType, "Backup of the source to restore, such as the `id` of a `frostmoln_postgres_backup`.", {
    check: checkId,
  }),
});

const withRecovery = { changesWith: ["pitr_enabled", "backup_enabled"] } as const;

export const postgresAttributes = {
  ...databaseAttributes(POSTGRES, "17"),
  ha_enabled: optionalComputed(
    bool,
    "Whether the instance has a standby server, for high availability. `ha_status` shows the standby's state.",
    {
      replace: "the platform cannot add or remove a standby",
      replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
    },
  ),
  tls_enabled: computed(
    bool,
    "Whether the instance accepts TLS connections. With a standby, the platform may change this by itself.",
  ),
  private_ip: computed(nullableString, "IP address in the subnet. With a standby, a failover can change it."),
  backup_schedule: optionalComputed(
    nullableString,
    "When backups are taken, as a cron expression of five fields. If not set, the platform picks a schedule, and may pick another when storage grows.",
    { changesWith: ["storage_gb"], check: notEmpty },
  ),
  pitr_enabled: optionalComputed(
    nullable(bool),
    "Whether point-in-time recovery is on. It requires backups, and is billed. If not set, the platform decides.",
  ),
  pitr_capable: computed(
    nullable(bool),
    "Whether point-in-time recovery can be turned on. This is decided when the instance is created.",
  ),
  earliest_restorable_time: computed(
    nullableString,
    "Earliest time that the instance can be restored to.",
    withRecovery,
  ),
  latest_restorable_time: computed(nullableString, "Latest time that the instance can be restored to.", withRecovery),
  pitr_archive_paused_reason: computed(
    nullableString,
    "Why point-in-time recovery is paused, such as `tenant_cap`.",
    withRecovery,
  ),
  extensions: optionalComputed(
    setOf(string),
    "PostgreSQL extensions to install. `[]` removes all. If not set, the installed ones are kept.",
    {
      field: false,
      check: (names) => names.map(notEmpty).find(Boolean) && "An extension's name must not be empty.",
    },
  ),
  restore_from: optional(
    restoreSource,
    "Creates the instance as a restored copy of another. It cannot be added to an existing instance.",
    {
      field: false,
      replace: "a restore always creates a new instance, but removing restore_from keeps this one",
      replaceIf: (planned) => planned !== null,
    },
  ),
};

export type Postgres = typeof postgresAttributes;
