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
  source_instance_id: required(idType, "Instance to copy.", { check: checkId }),
  point_in_time: optional(instant, "Moment to go back to, in RFC 3339 form. Set this or `backup_id`.", {
    check: checkTime,
  }),
  backup_id: optional(idType, "Backup of the source to restore.", { check: checkId }),
});

const withRecovery = { changesWith: ["pitr_enabled", "backup_enabled"] } as const;

export const postgresAttributes = {
  ...databaseAttributes(POSTGRES, "17"),
  ha_enabled: optionalComputed(bool, "Whether it has a standby. `ha_status` says how that is doing.", {
    replace: "the platform cannot add or remove a standby",
    replaceIf: (planned, prior) => Boolean(planned) !== Boolean(prior),
  }),
  tls_enabled: computed(bool, "Whether it offers TLS. With a standby, this can change by itself."),
  private_ip: computed(nullableString, "Address in the subnet. With a standby, a failover can change it."),
  backup_schedule: optionalComputed(
    nullableString,
    "When backups are taken, as five cron fields. Left out, the platform picks one, and may pick again when storage grows.",
    { changesWith: ["storage_gb"], check: notEmpty },
  ),
  pitr_enabled: optionalComputed(
    nullable(bool),
    "Whether point-in-time recovery is on. It needs backups, and is billed. Left out, the platform decides.",
  ),
  pitr_capable: computed(nullable(bool), "Whether recovery can be turned on. That is fixed when the instance is made."),
  earliest_restorable_time: computed(nullableString, "Start of the time that a restore can go back to.", withRecovery),
  latest_restorable_time: computed(nullableString, "End of the time that a restore can go back to.", withRecovery),
  pitr_archive_paused_reason: computed(nullableString, "Why recovery is paused, such as `tenant_cap`.", withRecovery),
  extensions: optionalComputed(
    setOf(string),
    "Installed extensions. `[]` removes all. Left out, they stay as they are.",
    {
      field: false,
      check: (names) => names.map(notEmpty).find(Boolean) && "An extension's name must not be empty.",
    },
  ),
  restore_from: optional(restoreSource, "Makes the instance as a copy of another. It cannot be added later.", {
    field: false,
    replace: "a restore always makes a new instance, though removing restore_from keeps this one",
    replaceIf: (planned) => planned !== null,
  }),
};

export type Postgres = typeof postgresAttributes;
