import * as v from "valibot";
import { optionalText, wholeNumber } from "../../platform/refusal";

export const DAILY = "0 2 * * *";
export const LEAST_RETENTION = 35;

const CRON_FIELDS = [
  { min: 0, max: 59 },
  { min: 0, max: 23 },
  { min: 1, max: 31 },
  { min: 1, max: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { min: 0, max: 7, names: "sun mon tue wed thu fri sat".split(" ") },
];

function fitsField(item: string, { min, max, names = [] }: (typeof CRON_FIELDS)[number]): boolean {
  const [whole, from, to = from] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/[1-9]\d*)?$/.exec(item.toLowerCase()) ?? [];
  if (from === undefined || to === undefined) return whole !== undefined;
  const numberOf = (word: string) => (/^\d+$/.test(word) ? Number(word) : names.indexOf(word) + min);
  return min <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= max;
}

function isCron(text: string): boolean {
  const fields = text.split(/ +/);
  return (
    fields.length === CRON_FIELDS.length &&
    CRON_FIELDS.every((field, index) => fields[index]?.split(",").every((item) => fitsField(item, field)))
  );
}

export const backupFields = {
  backupEnabled: v.nullish(v.boolean()),
  backupSchedule: v.pipe(
    optionalText,
    v.check((text) => !text || isCron(text), "must be a cron expression of five fields"),
  ),
  backupRetentionDays: v.nullish(wholeNumber(LEAST_RETENTION, 90)),
};
