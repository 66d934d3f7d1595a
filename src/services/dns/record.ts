import { isIP } from "node:net";
import {
  entity,
  identifier,
  number,
  oneOf,
  optional,
  optionalComputed,
  parentId,
  required,
  setOf,
  strictTags,
  string,
  timestamps,
  wholeNumber,
} from "../../engine";
import { resentTtl } from "./zone";

/** The platform stores a CAA value without its quotes: `0 issue "ca.example"` reads back as `0 issue ca.example`. */
const storedCaa = (value: string) => value.replace(/^\s*(\S+)\s+(\S+)\s+"([^"]+)"\s*$/, "$1 $2 $3");

const sorted = (values: readonly string[]) => JSON.stringify(values.toSorted());
const isStoredCaa = (shown: readonly string[], written: readonly string[]) =>
  sorted(shown) === sorted(written.map(storedCaa));

function checkName(name: string): string | undefined {
  if (name === "") return 'It must not be empty. For the zone itself, write "@".';
  return /[A-Z]/.test(name) ? `The platform stores it in lower case. Write "${name.toLowerCase()}".` : undefined;
}

const ADDRESS_FAMILY = new Map([
  ["A", 4],
  ["AAAA", 6],
]);
/** An absent key may mean "clear", so a change to one of these sends all three. */
const CONTENT = ["records", "ttl", "comment"] as const;
const replace = "the platform knows a record by its zone, name and type";

export const dnsRecord = entity({
  noun: "DNS record",
  doc: "All the values of one name and type in a DNS zone.",
  notes: `MX and SRV values start with their priority, as in \`10 mail.example.com.\`. A TXT value is stored as you write it, quotes included. A CAA value may be written with or without quotes.

A name has one record of each type, and a CNAME cannot share its name with another type. So \`create_before_destroy\` only works if the name changes.`,
  path: "/dns/zones/{zone_id}/records",
  list: { use: "search" },
  tags: strictTags,
  attributes: {
    id: identifier("ID of the record."),
    zone_id: parentId("frostmoln_dns_zone", "Zone that it is in.", replace),
    name: required(string, "Name within the zone, such as `www`, or `@` for the zone itself.", {
      replace,
      check: checkName,
    }),
    type: required(string, "`A`, `AAAA`, `CNAME`, `MX`, `TXT`, `NS`, `SRV`, `CAA` or `PTR`.", {
      replace,
      check: oneOf(["A", "AAAA", "CNAME", "MX", "TXT", "NS", "SRV", "CAA", "PTR"]),
    }),
    records: required(setOf(string), "The values.", {
      alwaysSend: true,
      check: (values) =>
        values.length === 0 || values.includes("") ? "Give at least one value, and no empty one." : undefined,
    }),
    ttl: optionalComputed(number, "TTL in seconds. Left out, a new record takes the zone's.", {
      ...resentTtl,
      check: wholeNumber(1, 2 ** 31 - 1),
    }),
    comment: optional(string, "What the record is for.", { alwaysSend: true }),
    ...timestamps,
  },
  validate({ type, records }, { error }) {
    const family = typeof type === "string" && ADDRESS_FAMILY.get(type);
    if (!family || typeof records === "symbol") return;
    const wrong = records.find((value) => typeof value === "string" && isIP(value) !== family);
    if (wrong)
      error(
        `Invalid value for an ${type} record`,
        `${JSON.stringify(wrong)} is not an IPv${family} address.`,
        "records",
      );
  },
  matches: ({ shown }, { records }) => ({ records: isStoredCaa(shown.records ?? [], records ?? []) || undefined }),
  observe: ({ shown }, { records }) =>
    shown.type === "CAA" && records && isStoredCaa(shown.records ?? [], records) ? { records } : {},
  update: ({ changed, send }) => send(CONTENT.some(changed) ? [...CONTENT, "tags"] : ["tags"]),
  advice: (verb) => ({
    conflict:
      verb === "create" &&
      "A name has one record of each type, and a CNAME has its name to itself. Put all values into one resource, or import the record that exists.",
  }),
});
