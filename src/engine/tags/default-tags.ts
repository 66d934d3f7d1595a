import type { Tags } from "../../api/shapes";
import { isKnown, type Report, UNKNOWN, type Unknown } from "../../framework";
import type { PlatformSettings, platformSettings } from "../provider/settings";

export const MAX_DEFAULTS = 10;
const RESERVED =
  /^(frostmoln[_-]|__|os_|instance_|nova_)|^((request|customer|project|tenant)-id|created-at|acl|storage-class|quota-bytes|cors-config)$/i;
const KEY = /^[a-z0-9]([a-z0-9._:-]{0,62}[a-z0-9])?$/i;
const VALUE = /^[a-z0-9 +._:/@=-]{0,255}$/i;

export function defaultTagsOf({ default_tags }: PlatformSettings): Tags | Unknown {
  if (!isKnown(default_tags)) return UNKNOWN;
  const entries = [...(default_tags?.tags ?? [])];
  return new Map(entries.flatMap(([key, value]) => (typeof value === "string" ? [[key, value]] : [])));
}

/** Defaults land on objects of every kind, so they must meet the strictest of the platform's rules. */
export function checkDefaultTags({ default_tags }: PlatformSettings, report: Report<typeof platformSettings>): void {
  if (default_tags === UNKNOWN || !default_tags?.tags || default_tags.tags === UNKNOWN) return;
  const entries = [...default_tags.tags].filter(([, value]) => value !== null);
  if (entries.filter(([, value]) => value !== UNKNOWN).length > MAX_DEFAULTS) {
    report.error("Too many default tags", `default_tags may hold at most ${MAX_DEFAULTS}.`, ["default_tags", "tags"]);
  }
  for (const [key, value] of entries) {
    const problem = problemWith(key, typeof value === "string" ? value : "");
    if (problem) report.error(`Invalid default tag ${JSON.stringify(key)}`, problem, ["default_tags", "tags", { key }]);
  }
}

export function problemWith(key: string, value: string): string | undefined {
  if (RESERVED.test(key)) return "The platform reserves this key. Choose another.";
  if (!KEY.test(key))
    return "A key has 1 to 64 ASCII letters, digits and . _ : -, with a letter or digit at both ends.";
  return VALUE.test(value) ? undefined : "A value has at most 255 ASCII letters, digits, spaces and + - . _ : / @ =.";
}
