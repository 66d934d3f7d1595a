const UNIT_MS = new Map(
  Object.entries({ ns: 1e-6, us: 1e-3, µs: 1e-3, μs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 }),
);
/** A duration that the code itself states. */
export type Duration = `${bigint}${"s" | "m" | "h"}` | `${bigint}h${bigint}m`;

const PART = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμ]s|ms|s|m|h)/gy;

/** A Go duration that is not negative, in milliseconds. */
export function parseDuration(text: string): number | undefined {
  const unsigned = text.replace(/^\+/, "");
  if (unsigned === "0") return 0;
  const parts = [...unsigned.matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join("") !== unsigned) return undefined;
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS.get(unit) ?? 0), 0);
}

export const checkDuration = (text: string): string | undefined =>
  parseDuration(text) === undefined
    ? `${JSON.stringify(text)} is not a duration. Write positive numbers with the units h, m, s or ms, such as "45m" or "1h30m".`
    : undefined;
