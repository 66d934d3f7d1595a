import type { Stored } from "./record";

/** The platform leaves empty strings, lists and maps out of its answers. */
export function omitEmpty(fields: Record<string, unknown>): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(fields)) {
    const isEmpty = typeof value === "object" ? !value || Object.keys(value).length === 0 : (value ?? "") === "";
    if (!isEmpty) kept[key] = value;
  }
  return kept;
}

export const shownStatus = (record: Stored) => record.busy ?? record.status;
export const shownTags = (record: Stored) => ({ ...record.tags, ...record.stampedTags });
