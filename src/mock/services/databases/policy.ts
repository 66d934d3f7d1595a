import * as v from "valibot";
import { invalidInput } from "../../platform/refusal";
import { backupFields, DAILY, LEAST_RETENTION } from "../managed/shared";
import type { Policy } from "./records";

export const policySchema = v.object({ ...backupFields, pitrEnabled: v.nullish(v.boolean()) });
export type PolicyInput = Partial<v.InferOutput<typeof policySchema>>;

export const isArchiving = ({ backupEnabled, pitrEnabled }: Policy) => backupEnabled && pitrEnabled === true;

/** With recovery on, a larger database may be backed up less often. */
function paceFor(storageGb: number) {
  if (storageGb > 5000) return { leastDays: 14, schedule: "0 2 1,15 * *" };
  return storageGb > 1260 ? { leastDays: 7, schedule: "0 2 * * 0" } : { leastDays: 0, schedule: DAILY };
}

/** The shortest gap between two runs. Whatever is not weekly, or on listed days of the month, counts as 0. */
function daysBetweenRuns(schedule: string): number {
  const [, days = "", weekday = ""] = /^\d+ +\d+ +(\S+) +\S+ +(\S+)$/.exec(schedule) ?? [];
  if (days === "*") return /^\w+$/.test(weekday) ? 7 : 0;
  if (weekday !== "*" || !/^\d+(,\d+)*$/.test(days)) return 0;
  const sorted = days
    .split(",")
    .map(Number)
    .sort((a, b) => a - b);
  return Math.min(...sorted.map((day, index) => (sorted[index + 1] ?? (sorted[0] ?? 0) + 28) - day));
}

/** The policy after a write, or a refusal. */
export function mergedPolicy(old: Policy, input: PolicyInput, storageGb: number): Policy {
  const backupEnabled = input.backupEnabled ?? old.backupEnabled;
  if (input.pitrEnabled && !backupEnabled) throw invalidInput("point-in-time recovery needs backups");
  const switches = { backupEnabled, pitrEnabled: input.pitrEnabled ?? old.pitrEnabled, pitrCapable: old.pitrCapable };
  const pace = paceFor(isArchiving(switches) ? storageGb : 0);
  const customers = input.backupSchedule ?? (old.ownsSchedule ? undefined : old.backupSchedule);
  if (customers && daysBetweenRuns(customers) < pace.leastDays) {
    throw invalidInput(`at ${storageGb} GB, backups must be at least ${pace.leastDays} days apart`);
  }
  const usualRetention = backupEnabled ? LEAST_RETENTION : undefined;
  return {
    ...switches,
    backupSchedule: customers ?? (backupEnabled ? pace.schedule : old.backupSchedule),
    ownsSchedule: !customers,
    backupRetentionDays: input.backupRetentionDays ?? old.backupRetentionDays ?? usualRetention,
  };
}
