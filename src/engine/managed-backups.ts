// The backup policy of a managed service. Removing a part of it from the configuration leaves that part as it is.
import * as v from "valibot";
import { bool, nullable, number, type Report } from "../framework";
import { nullableString, optionalComputed } from "./attributes";
import { notEmpty, wholeNumber } from "./checks";

export const NIGHTLY = "0 2 * * *";
const LEAST_RETENTION = 35;

export const BACKUP_POLICY = ["backup_enabled", "backup_schedule", "backup_retention_days"] as const;

export const checkSchedule = (schedule: string | null) => notEmpty(schedule ?? "");

export const backupAttributes = {
  backup_enabled: optionalComputed(bool, "Whether it is backed up on a schedule. Left out, it stays as it is.", {
    stable: true,
  }),
  backup_schedule: optionalComputed(
    nullableString,
    `When backups are taken, as five cron fields such as \`${NIGHTLY}\`. Left out, it stays as it is.`,
    { stable: true, check: checkSchedule },
  ),
  backup_retention_days: optionalComputed(
    nullable(number),
    `Days for which backups are kept, from ${LEAST_RETENTION} to 90. Left out, it stays as it is.`,
    {
      stable: true,
      check: (days) => wholeNumber(LEAST_RETENTION, 90)(days ?? LEAST_RETENTION),
      // The platform keeps backups this long whatever it has stored.
      read: v.pipe(
        v.object({ backupRetentionDays: v.nullish(v.number(), 0) }),
        v.transform(({ backupRetentionDays }) => Math.max(backupRetentionDays, LEAST_RETENTION)),
      ),
    },
  ),
};

interface Policy {
  readonly backup_enabled: boolean | null;
  readonly backup_schedule: string | null;
  readonly backup_retention_days: number | null;
}

/** For `changeSettings`: turning backups on takes the whole policy, changed or not. */
export const policyWhenEnabling = ({ input, prior }: { readonly input: Policy; readonly prior: Policy }) =>
  input.backup_enabled && !prior.backup_enabled
    ? {
        backupSchedule: input.backup_schedule ?? undefined,
        backupRetentionDays: input.backup_retention_days ?? undefined,
      }
    : {};

interface PolicyDraft {
  readonly prior: Policy | null;
  readonly planned: { readonly backup_retention_days: unknown; readonly backup_schedule: unknown };
  replacedBy(): readonly string[];
}
type PolicyReport = Report<PolicyDraft["planned"]>;

export function planBackups(draft: PolicyDraft, report: PolicyReport): void {
  warnOfUnusualSchedule(draft, report);
  warnOfShorterRetention(draft, report);
}

function warnOfUnusualSchedule({ prior, planned: { backup_schedule: schedule } }: PolicyDraft, { warn }: PolicyReport) {
  if (typeof schedule !== "string" || schedule === prior?.backup_schedule) return;
  if (schedule.trim().split(/\s+/).length === 5 && !schedule.includes("/")) return;
  warn(
    "The platform may not understand this backup_schedule",
    `It is only known to take five cron fields, with no macro and no step, such as "${NIGHTLY}". ${JSON.stringify(schedule)} is sent as it is.`,
    "backup_schedule",
  );
}

function warnOfShorterRetention({ prior, planned, replacedBy }: PolicyDraft, { warn }: PolicyReport): void {
  const [before, after] = [prior?.backup_retention_days, planned.backup_retention_days];
  if (!before || typeof after !== "number" || after >= before || replacedBy().length > 0) return;
  warn(
    "This plan lets the platform delete backups",
    `backup_retention_days goes from ${before} to ${after}. That loses the backups that are older than ${after} days at the platform's next sweep, even with backups off.`,
    "backup_retention_days",
  );
}
