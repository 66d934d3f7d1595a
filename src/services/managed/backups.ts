// The backup policy of a managed service. Removing a part of it from the configuration leaves that part as it is.

import * as v from "valibot";
import {
  bool,
  notEmpty,
  nullable,
  nullableString,
  number,
  optionalComputed,
  type PartialPlanning,
  type Stored,
  wholeNumber,
} from "../../engine";
import { isPlainCron, whyNotCron } from "./cron";

export const NIGHTLY = "0 2 * * *";
export const LEAST_RETENTION = 35;

export const BACKUP_POLICY = ["backup_enabled", "backup_schedule", "backup_retention_days"] as const;

export const backupAttributes = {
  backup_enabled: optionalComputed(
    bool,
    "Whether the instance is backed up on a schedule. If not set, the current setting is kept.",
  ),
  backup_schedule: optionalComputed(
    nullableString,
    `When backups are taken, as a cron expression of five fields, such as \`${NIGHTLY}\`. If not set, the current schedule is kept.`,
    { check: notEmpty },
  ),
  backup_retention_days: optionalComputed(
    nullable(number),
    `Number of days to keep backups, from ${LEAST_RETENTION} to 90. If not set, the current setting is kept.`,
    {
      check: wholeNumber(LEAST_RETENTION, 90),
      // The platform keeps backups this long whatever it has stored.
      read: v.pipe(
        v.object({ backupRetentionDays: v.nullish(v.number(), 0) }),
        v.transform(({ backupRetentionDays }) => Math.max(backupRetentionDays, LEAST_RETENTION)),
      ),
    },
  ),
};

type Policy = Stored<typeof backupAttributes>;

/** For `changeSettings`: turning backups on takes the whole policy, changed or not. */
export const policyWhenEnabling = ({ input, prior }: { readonly input: Policy; readonly prior: Policy }) =>
  input.backup_enabled && !prior.backup_enabled
    ? {
        backupSchedule: input.backup_schedule ?? undefined,
        backupRetentionDays: input.backup_retention_days ?? undefined,
      }
    : {};

function checkSchedule(planning: PartialPlanning<typeof backupAttributes>): void {
  const { prior, config, action, changed, refuse, warn } = planning;
  const { backup_schedule: schedule } = config;
  if (typeof schedule !== "string" || (action() === "update" && !changed("backup_schedule"))) return;
  const problem = whyNotCron(schedule);
  if (problem) {
    const detail = `${JSON.stringify(schedule)} is not a cron expression. ${problem}`;
    refuse({ summary: "Invalid backup_schedule", detail, at: "backup_schedule" });
  } else if (!isPlainCron(schedule)) {
    const summary = "The platform may not understand this backup_schedule";
    const detail = `It is only known to take five cron fields, with no macro and no step, such as "${NIGHTLY}".`;
    // A schedule that the instance has already is known to be taken.
    if (prior && action() === "replace" && changed("backup_schedule"))
      refuse({ summary, detail, at: "backup_schedule" });
    else warn(summary, `${detail} ${JSON.stringify(schedule)} is sent as it is.`, "backup_schedule");
  }
}

export function planBackups(planning: PartialPlanning<typeof backupAttributes>): void {
  checkSchedule(planning);
  const { prior, planned, action, warn } = planning;
  const days = planned.backup_retention_days;
  if (action() !== "update" || typeof days !== "number" || days >= (prior?.backup_retention_days ?? 0)) return;
  warn(
    "This plan lets the platform delete backups",
    `backup_retention_days goes from ${prior?.backup_retention_days} to ${days}. That loses the backups that are older than ${days} days at the platform's next sweep, even with backups off.`,
    "backup_retention_days",
  );
}
