import * as v from "valibot";
import { optionalText, wholeNumber } from "../../platform/refusal";
import { tagMap } from "../../platform/tags";
import { FLAVORS } from "./catalog";

const LABEL = "[a-z\\d]([a-z\\d-]{0,61}[a-z\\d])?";
export const DNS_LABEL = new RegExp(`^${LABEL}$`);
export const DNS_SUBDOMAIN = new RegExp(`^(?=.{1,253}$)${LABEL}(\\.${LABEL})*$`);
const NAME = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const RESERVED_PREFIX = /(^|\.)(kubernetes\.io|k8s\.io|frostmoln\.se|frostmoln\.cloud|cilium\.io)$/;
const RESERVED_TAINTS = ["ToBeDeletedByClusterAutoscaler", "DeletionCandidateOfClusterAutoscaler"];

function isKey(key: string): boolean {
  const [name = "", prefix, ...more] = key.split("/").reverse();
  const prefixFits = prefix === undefined || (DNS_SUBDOMAIN.test(prefix) && !RESERVED_PREFIX.test(prefix));
  return NAME.test(name) && prefixFits && more.length === 0;
}

export const labels = v.pipe(
  tagMap,
  v.check((given) => Object.keys(given).length <= 32, "may hold at most 32 labels"),
  v.check((given) => Object.keys(given).every(isKey), "has a malformed or reserved key"),
  v.check((given) => Object.values(given).every((value) => !value || NAME.test(value)), "has a malformed value"),
);

const taint = v.object({
  key: v.pipe(
    v.string(),
    v.check((key) => isKey(key) && !RESERVED_TAINTS.includes(key), "is malformed or reserved"),
  ),
  value: v.optional(v.pipe(v.string(), v.regex(NAME, "is malformed"))),
  effect: v.picklist(["NoSchedule", "PreferNoSchedule", "NoExecute"]),
});
export type Taint = v.InferOutput<typeof taint>;
export const taints = v.pipe(v.array(taint), v.maxLength(16));
export const hasHardTaint = (pool: { taints: Taint[] }) =>
  pool.taints.some(({ effect }) => effect !== "PreferNoSchedule");

export const nodeCount = wholeNumber(1, 100);

export const poolFields = {
  name: v.pipe(
    optionalText,
    v.check((name) => !name || (DNS_LABEL.test(name) && name.length <= 18), "must be a DNS label of at most 18"),
  ),
  flavorId: v.picklist(
    FLAVORS.map(({ id }) => id),
    "is not a Kubernetes flavor",
  ),
  nodeCount,
  labels: v.nullish(labels, () => ({})),
  taints: v.nullish(taints, () => []),
};

function isTimeZone(timeZone: string): boolean {
  try {
    // Intl also takes offsets and any letter case, which are no IANA names.
    const known = new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
    return /^[A-Z]/.test(timeZone) && (known === timeZone || known.toLowerCase() !== timeZone.toLowerCase());
  } catch {
    return false;
  }
}

export const maintenanceWindow = v.object({
  days: v.pipe(v.array(v.picklist(["mon", "tue", "wed", "thu", "fri", "sat", "sun"])), v.nonEmpty()),
  startTime: v.pipe(v.string(), v.regex(/^([01]\d|2[0-3]):[0-5]\d$/, "must be HH:MM")),
  durationHours: wholeNumber(6, 12),
  timeZone: v.pipe(v.string(), v.check(isTimeZone, "is not an IANA time zone")),
});
export type MaintenanceWindow = v.InferOutput<typeof maintenanceWindow>;
