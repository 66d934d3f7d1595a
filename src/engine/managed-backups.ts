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
    `When backups are taken, in cron form such as \`${NIGHTLY}\`. Left out, it stays as it is.`,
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

export function warnOfShorterRetention(
  {
    prior,
    planned,
    replacedBy,
  }: {
    readonly prior: Policy | null;
    readonly planned: { readonly backup_retention_days: unknown };
    replacedBy(): readonly string[];
  },
  { warn }: Report<{ backup_retention_days: unknown }>,
): void {
  const [before, after] = [prior?.backup_retention_days, planned.backup_retention_days];
  if (!before || typeof after !== "number" || after >= before || replacedBy().length > 0) return;
  warn(
    "This plan lets the platform delete backups",
    `backup_retention_days goes from ${before} to ${after}. That loses the backups that are older than ${after} days at the platform's next sweep, even with backups off.`,
    "backup_retention_days",
  );
}
