// What the names and values of records may be, and how else they may be spelt.
import { parseAddress } from "../../platform/addresses";
import { invalid } from "../../platform/refusal";
import { absoluteName, address, each, reversed, type Spelling, text } from "../../platform/spellings";

const LABELS = /^(?=.{1,253}$)[\w-]{1,63}(\.[\w-]{1,63})*$/;
export const isDomainName = (name: string) => LABELS.test(name.replace(/\.$/, ""));

/** A name is relative to its zone, so it has no final dot. */
export const isRecordName = (name: string) => name === "@" || name === "*" || LABELS.test(name.replace(/^\*\./, ""));

/** By type: how many 16-bit numbers come before the host name that ends a value. */
const NUMBERS_BEFORE_TARGET: Partial<Record<string, number>> = { CNAME: 0, NS: 0, PTR: 0, MX: 1, SRV: 3 };

function isWellFormed(type: string, value: string): boolean {
  if (type === "TXT") return true;
  if (type === "CAA") return /^\s*\d{1,3}\s+[a-z\d]+\s+\S/i.test(value);
  const count = NUMBERS_BEFORE_TARGET[type];
  if (count === undefined) return parseAddress(value)?.bits === (type === "A" ? 32 : 128);
  const [target = "", ...numbers] = value.trim().split(/\s+/).reverse();
  const hasNumbers = numbers.length === count && numbers.every((word) => /^\d+$/.test(word) && Number(word) < 2 ** 16);
  // A lone dot says that there is no such service.
  return hasNumbers && (isDomainName(target) || (target === "." && count > 0));
}

/** The platform promises no order, so they come back sorted and not as sent. */
export function storedValues(type: string, sent: string[]): string[] {
  const malformed = sent.find((value) => !isWellFormed(type, value));
  if (malformed) throw invalid("records", `${malformed} is no value for a record of type ${type}`);
  if (type === "CNAME" && sent.length > 1) throw invalid("records", "a CNAME has one value");
  const withoutQuotes = (value: string) => value.replace(/^\s*(\S+)\s+(\S+)\s+"([^"]+)"\s*$/, "$1 $2 $3");
  return (type === "CAA" ? sent.map(withoutQuotes) : sent).toSorted();
}

/** One string of a TXT record holds 255 bytes. */
function quotedAndSplit(value: string): string {
  if (Buffer.byteLength(value) <= 255 || value.startsWith('"')) return value;
  const strings = [""];
  for (const character of value) {
    const last = strings.pop() ?? "";
    strings.push(...(Buffer.byteLength(last + character) > 255 ? [last, character] : [last + character]));
  }
  return strings.map((part) => `"${part.replace(/["\\]/g, "\\$&")}"`).join(" ");
}

const withAbsoluteTarget = text((value) => value.replace(/\S+$/, absoluteName));

export const respellValues: Spelling = (values, record) => {
  const type = String(record.type);
  if (type in NUMBERS_BEFORE_TARGET) return reversed(each(withAbsoluteTarget)(values, record));
  if (type === "TXT") return reversed(each(text(quotedAndSplit))(values, record));
  // A list of records has its rows under the same name as a record has its values, and no type.
  return record.type ? reversed(each(address)(values, record)) : values;
};
