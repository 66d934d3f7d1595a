// The values of a record. What they may be, and which spellings mean the same, depends on the record's type.

import { domainToASCII } from "node:url";
import { canonicalAddress } from "../../engine";

/** The types whose values end in a host name, with the numbers that come before it. */
const HOST_FORMS = new Map([
  ["CNAME", { numbers: [], example: "www.example.com." }],
  ["NS", { numbers: [], example: "ns1.example.com." }],
  ["PTR", { numbers: [], example: "host.example.com." }],
  ["MX", { numbers: ["a priority"], example: "10 mail.example.com." }],
  ["SRV", { numbers: ["a priority", "a weight", "a port"], example: "10 5 5060 sip.example.com." }],
]);

const CAA = /^(\d{1,3})\s+([a-z\d]+)\s+(\S.*)$/is;
const MOST_STRING_BYTES = 255;

const wordsOf = (value: string) => value.trim().split(/\s+/);

function plainForm(type: string, value: string): string {
  if (type === "AAAA") return canonicalAddress(value) ?? value;
  if (type === "CAA") {
    const [, flags, tag, text] = CAA.exec(value.trim()) ?? [];
    return tag && text ? `${Number(flags)} ${tag.toLowerCase()} ${text.replace(/^"([^"]+)"$/, "$1")}` : value;
  }
  if (!HOST_FORMS.has(type)) return value;
  // A single label keeps its dot: without one it is a name within the zone.
  const plainWord = (word: string) => (/^\d+$/.test(word) ? Number(word) : word.replace(/(\.[^.]+)\.$/, "$1"));
  return wordsOf(value.toLowerCase()).map(plainWord).join(" ");
}

/** A TXT value that is too long for one string may come back as several in quotes. Otherwise its quotes count. */
function isSplitForm(shown: string, written: string): boolean {
  if (Buffer.byteLength(written) <= MOST_STRING_BYTES) return false;
  const quoted = /"((?:\\.|[^"\\])*)"\s*/gsy;
  const unescaped = (_: string, text: string) => text.replace(/\\(.)/gs, "$1");
  return shown.replace(quoted, unescaped) === written;
}

const isSpellingOf = (type: string, shown: string, written: string) =>
  plainForm(type, shown) === plainForm(type, written) || (type === "TXT" && isSplitForm(shown, written));

/** Whether the values that the platform shows are those that were written. */
export const sameValues = (type: string, shown: readonly string[], written: readonly string[]): boolean =>
  shown.every((one) => written.some((other) => isSpellingOf(type, one, other))) &&
  written.every((other) => shown.some((one) => isSpellingOf(type, one, other)));

/** The platform may have taken a host name without its dot for one within the zone, so adding the dot is a change. */
export const addsFinalDot = (type: string, before: readonly string[], after: readonly string[]): boolean =>
  HOST_FORMS.has(type) &&
  after.some((one) => one.endsWith(".") && before.some((old) => !old.endsWith(".") && isSpellingOf(type, old, one)));

/** Why a name, which has no final dot, cannot be in DNS. */
export function whyNoDomainName(name: string): string | undefined {
  if (/\P{ASCII}/u.test(name)) {
    const ascii = domainToASCII(name);
    return `DNS names are in ASCII. Write ${ascii ? `"${ascii}"` : "other letters in their xn-- form"}.`;
  }
  if (name.length > 253) return "A name has at most 253 characters.";
  return name.split(".").every((label) => /^[\w-]{1,63}$/.test(label))
    ? undefined
    : "Between its dots, a name has 1 to 63 letters, digits, hyphens or underscores.";
}

function whyMalformed(type: string, value: string): string | undefined {
  if (type === "CAA") {
    const isWellFormed = Number(CAA.exec(value.trim())?.[1]) <= 255;
    return isWellFormed ? undefined : 'Write flags from 0 to 255, a tag and a value, as in 0 issue "ca.example".';
  }
  const form = HOST_FORMS.get(type);
  if (!form) return undefined;
  const numbers = wordsOf(value);
  const host = numbers.pop() ?? "";
  const parts = [form.numbers.join(", "), "a host name"].filter(Boolean).join(" and ");
  if (numbers.length !== form.numbers.length || !numbers.every((word) => /^\d+$/.test(word)) || /^\d+$/.test(host)) {
    return `Write ${parts}, as in "${form.example}".`;
  }
  if (numbers.some((word) => Number(word) > 65_535)) return "Its numbers go up to 65535.";
  // A lone dot says that there is no such service.
  if (host === "." && numbers.length > 0) return undefined;
  if (canonicalAddress(host.replace(/\.$/, "")))
    return "It needs a host name. An address goes into an A or AAAA record.";
  if (host.includes(":")) return `Write the host name with no scheme, port or path, as in "${form.example}".`;
  // The target of a delegated reverse zone has a slash, as in 1.0/25.2.0.192.in-addr.arpa.
  return whyNoDomainName(host.replace(/\.$/, "").replace(/\/(?=.*\.arpa$)/i, "-"));
}

export function problemWithValues(type: string, values: readonly string[]): string | undefined {
  if (type === "CNAME" && values.length > 1) {
    return `A CNAME has one value, and this has ${values.length}. For several addresses, use an A or AAAA record.`;
  }
  for (const value of values) {
    const problem = whyMalformed(type, value);
    if (problem) return `${JSON.stringify(value)} is no value for a record of the type ${type}. ${problem}`;
  }
  return undefined;
}
