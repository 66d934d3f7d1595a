import { spelled } from "../../engine";

const WRITTEN = /^(\d{4}-\d\d-\d\d)(?:(T(?:[01]\d|2[0-3]):\d\d:\d\d)(?:\.\d+)?(Z|[+-]\d\d:\d\d))?$/;

/** In whole seconds, as the platform keeps it. A bare date means the end of that day in UTC. NaN if it is no time. */
export function instantOf(text: string): number {
  const [, date, time = "T23:59:59", offset = "Z"] = WRITTEN.exec(text) ?? [];
  // Date.parse would take 31 February for a day in March.
  const isRealDay = date !== undefined && new Date(date).toJSON()?.startsWith(date);
  return isRealDay ? Date.parse(date + time + offset) : Number.NaN;
}

export const expiryType = spelled((a, b) => instantOf(a) === instantOf(b));

export const expiryToSend = (text: string) => new Date(instantOf(text)).toISOString().replace(".000Z", "Z");

export const checkExpiry = (text: string): string | undefined =>
  Number.isNaN(instantOf(text))
    ? `${JSON.stringify(text)} is not a date such as "2027-06-30", or an RFC 3339 time such as "2027-06-30T12:00:00Z".`
    : undefined;

export const LONGEST_LIFE = "A key lives for at most two years. Choose an earlier expires_at.";

export function isTooDistant(text: string, now: number): boolean {
  const latest = new Date(now);
  latest.setUTCFullYear(latest.getUTCFullYear() + 2);
  return instantOf(text) > latest.getTime();
}
