import * as v from "valibot";
import { optionalText, wholeNumber } from "../../platform/refusal";

export const DAILY = "0 2 * * *";
export const LEAST_RETENTION = 35;

export const backupFields = {
  backupEnabled: v.nullish(v.boolean()),
  backupSchedule: v.pipe(
    optionalText,
    v.check((text) => !text || /^[\w*,/-]+( +[\w*,/-]+){4}$/.test(text), "must be a cron expression of five fields"),
  ),
  backupRetentionDays: v.nullish(wholeNumber(LEAST_RETENTION, 90)),
};
