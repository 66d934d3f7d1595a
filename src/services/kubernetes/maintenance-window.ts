import {
  type Config,
  matching,
  number,
  object,
  oneOf,
  optionalComputed,
  type Report,
  setOf,
  string,
  UNKNOWN,
  wholeNumber,
} from "../../engine";

const checkDay = oneOf(["mon", "tue", "wed", "thu", "fri", "sat", "sun"]);

function checkTimeZone(timeZone: string): string | undefined {
  const problem = `${JSON.stringify(timeZone)} is not an IANA time zone, such as "Europe/Stockholm" or "UTC".`;
  try {
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    if (known !== timeZone && known.toLowerCase() === timeZone.toLowerCase()) return `Write it as "${known}".`;
    return /^[+-]/.test(timeZone) ? problem : undefined;
  } catch {
    return problem;
  }
}

const parts = {
  days: optionalComputed(setOf(string), "Days on which the window opens: `mon` to `sun`.", {
    check: (days) => (days.length === 0 ? "Name at least one day." : days.map(checkDay).find(Boolean)),
    send: (days) => days.toSorted(),
  }),
  start_time: optionalComputed(string, "Time of day when the window opens, such as `02:00`.", {
    check: matching(/^([01]\d|2[0-3]):[0-5]\d$/, 'It must be HH:MM on a 24-hour clock, such as "02:00".'),
  }),
  duration_hours: optionalComputed(number, "Length of the window in hours, from 6 to 12.", {
    check: wholeNumber(6, 12),
  }),
  time_zone: optionalComputed(string, "IANA name of the time zone, such as `Europe/Stockholm`.", {
    check: checkTimeZone,
  }),
};

export const WINDOW_PERMISSION = "kubernetes:kubernetes-clusters:update-maintenance-window";

export const maintenanceWindow = optionalComputed(
  object(parts),
  `When the platform may patch the cluster. Set all four of its attributes. If it is not set, the platform chooses. Setting it requires the permission \`${WINDOW_PERMISSION}\`.`,
);

type WithWindow = { maintenance_window: typeof maintenanceWindow };

export function validateWindow({ maintenance_window }: Config<WithWindow>, { error }: Report<WithWindow>): void {
  if (maintenance_window === null || maintenance_window === UNKNOWN) return;
  const given: Record<string, unknown> = maintenance_window;
  const missing = Object.keys(parts).filter((name) => given[name] === null);
  if (missing.length === 0) return;
  const detail = `Add ${missing.join(" and ")}, or leave maintenance_window out to keep the platform's choice.`;
  error("The maintenance window is incomplete", detail, "maintenance_window");
}
