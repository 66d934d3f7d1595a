// The platform is only known to take five plain cron fields. Other dialects of cron are doubted, and the rest refused.

const FIELDS = [
  { noun: "minute", least: 0, most: 59, names: [] },
  { noun: "hour", least: 0, most: 23, names: [] },
  { noun: "day of the month", least: 1, most: 31, names: [] },
  { noun: "month", least: 1, most: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  { noun: "day of the week", least: 0, most: 7, names: "sun mon tue wed thu fri sat".split(" ") },
];
type Field = (typeof FIELDS)[number];

const MACRO = /^@(yearly|annually|monthly|weekly|daily|midnight|hourly|every \S+)$/;
const TIME_ZONE = /^(CRON_)?TZ=\S+ +/;
/** What some dialects have for days, such as `?`, `L` and `5#2`. */
const SPECIAL_DAY = /^(\?|l|lw|l-\d+|\d+w|(\d|[a-z]{3})(l|#\d))$/;

function fits(item: string, { noun, least, most, names }: Field): boolean {
  if (noun.startsWith("day") && SPECIAL_DAY.test(item)) return true;
  const [whole, from, to = from] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/0*[1-9]\d*)?$/.exec(item) ?? [];
  if (from === undefined || to === undefined) return whole !== undefined;
  const numberOf = (word: string) => (/^\d+$/.test(word) ? Number(word) : names.indexOf(word) + least);
  return least <= numberOf(from) && numberOf(from) <= numberOf(to) && numberOf(to) <= most;
}

function whyNotFields(words: readonly string[]): string | undefined {
  for (const [index, field] of FIELDS.entries()) {
    const wrong = words[index]?.split(",").find((item) => !fits(item.toLowerCase(), field));
    if (wrong === undefined) continue;
    return `Its ${field.noun} is ${JSON.stringify(wrong)}, and must be *, or a number or a rising range from ${field.least} to ${field.most}.`;
  }
  return undefined;
}

export function whyNotCron(text: string): string | undefined {
  if (/^ | $|[^\S ]/.test(text)) return "It has a line break, a tab, or a space at one end. Remove that.";
  if (MACRO.test(text)) return undefined;
  const words = text.replace(TIME_ZONE, "").split(/ +/);
  if (words.length === FIELDS.length) return whyNotFields(words);
  // Some dialects put seconds first, or a year last.
  const isDialect = [6, 7].includes(words.length) && !(whyNotFields(words) && whyNotFields(words.slice(1)));
  if (isDialect) return undefined;
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(text) ?? [];
  return hour
    ? `For ${text} each day, write "${Number(minute)} ${Number(hour)} * * *".`
    : 'Write five fields: minute, hour, day of the month, month and day of the week, as in "0 2 * * *".';
}

/** For a text that is cron. */
export function isPlainCron(text: string): boolean {
  const words = text.toLowerCase().split(/ +/);
  const isPlain = (item: string) => !item.includes("/") && !SPECIAL_DAY.test(item);
  return words.length === FIELDS.length && words.flatMap((word) => word.split(",")).every(isPlain);
}
