import { isIP } from "node:net";
import {
  entity,
  identifier,
  isKnown,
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
import { problemWithName } from "./record-name";
import { addsFinalDot, problemWithValues, sameValues } from "./record-values";
import { nameOfZone, resentTtl } from "./zone";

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
const NO_CNAME_AT_APEX =
  "A CNAME has its name to itself, and @ has the zone's SOA and NS records. Use an A or AAAA record there.";
const replace = "the platform identifies a record by its zone, name and type";

export const dnsRecord = entity({
  noun: "DNS record",
  doc: "A DNS record set: all the values for one name and type in a zone.",
  notes: `MX and SRV values start with their priority, as in \`10 mail.example.com.\`. A TXT value is stored as you write it, quotes included. A CAA value may be written with or without quotes.

Values are compared by meaning. No change is planned if the platform shortens an IPv6 address, writes a host name in lower case or with a final dot, or splits a TXT value of more than 255 bytes into quoted strings.

The plan fails for a new name that repeats the zone's name, ends in a dot or is not ASCII, for a CNAME at \`@\` or with two values, and for new values that are not valid for their type. If the zone is created in the same run, a name that repeats the zone's name is only caught during the apply.

A name has one record of each type, and a CNAME cannot share its name with another type. So \`create_before_destroy\` only works if the name changes.`,
  path: "/dns/zones/{zone_id}/records",
  list: { use: "search" },
  tags: strictTags,
  attributes: {
    id: identifier("ID of the record."),
    zone_id: parentId("frostmoln_dns_zone", "Zone that the record is in.", replace),
    name: required(string, "Name within the zone, such as `www`, or `@` for the zone itself.", {
      replace,
      check: checkName,
    }),
    type: required(string, "`A`, `AAAA`, `CNAME`, `MX`, `TXT`, `NS`, `SRV`, `CAA` or `PTR`.", {
      replace,
      check: oneOf(["A", "AAAA", "CNAME", "MX", "TXT", "NS", "SRV", "CAA", "PTR"]),
    }),
    records: required(setOf(string), "Values of the record, such as the addresses of an `A` record.", {
      alwaysSend: true,
      check: (values) =>
        values.length === 0 || values.includes("") ? "Give at least one value, and no empty one." : undefined,
    }),
    ttl: optionalComputed(number, "TTL in seconds. A new record defaults to the zone's TTL.", {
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
  async plan({ prior, planned: { zone_id, name, type, records }, action, changed, set, ask, refuse }) {
    const isNew = action() !== "update";
    if (typeof type === "string" && isKnown(records)) {
      if (prior && !isNew && sameValues(type, prior.records, records) && !addsFinalDot(type, prior.records, records)) {
        // Terraform lets a plan keep the stored value of any argument, which the type of `set` does not know.
        set({ records: prior.records } as object);
      }
      const detail = (isNew || changed("records")) && problemWithValues(type, records);
      if (detail) refuse({ summary: "Invalid records", detail, at: "records" });
    }
    if (!isNew || typeof name !== "string") return;
    const mayRepeatZone = name.includes(".") && typeof zone_id === "string";
    const zone = mayRepeatZone ? await ask((api) => nameOfZone(zone_id, api)) : undefined;
    const detail = name === "@" && type === "CNAME" ? NO_CNAME_AT_APEX : problemWithName(name, zone);
    if (detail) refuse({ summary: "Invalid name", detail, at: "name" });
  },
  matches: ({ shown }, { type, records }) => ({
    records: shown.records ? sameValues(type ?? "", shown.records, records ?? []) : undefined,
  }),
  observe: ({ shown }, { records }) =>
    records && sameValues(shown.type ?? "", shown.records ?? [], records) ? { records } : {},
  update: ({ changed, send }) => send(CONTENT.some(changed) ? [...CONTENT, "tags"] : ["tags"]),
  advice: (verb) => ({
    conflict:
      verb === "create" &&
      "A name has one record of each type, and a CNAME has its name to itself. Put all values into one resource, or import the record that exists.",
  }),
});
