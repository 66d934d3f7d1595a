import * as v from "valibot";
import { type Api, cached } from "../../api/api";
import { path } from "../../api/endpoint";
import { text } from "../../api/shapes";
import {
  computed,
  entity,
  hostNameType,
  identifier,
  KEEP,
  lookupOf,
  notEmpty,
  nullable,
  number,
  optional,
  optionalComputed,
  required,
  strictTags,
  string,
  timestamps,
  unorderedListOf,
  wholeNumber,
} from "../../engine";
import { whyNoDomainName } from "./record-values";

const storedName = (name: string) => name.trim().toLowerCase().replace(/\.?$/, ".");

function checkName(name: string): string | undefined {
  if (!/^([a-z0-9_-]+\.)+$/.test(storedName(name))) {
    return `${JSON.stringify(name)} is not a domain name, such as "example.com.". Write other letters in their xn-- form.`;
  }
  if (name !== storedName(name)) return `The platform stores it in another form. Write "${storedName(name)}".`;
  return whyNoDomainName(name.slice(0, -1));
}

/** State has 0 if replies have no TTL, and that must not be sent back. */
export const resentTtl = { alwaysSend: true, send: (ttl: number) => ttl || undefined } as const;

export const dnsZone = entity({
  noun: "DNS zone",
  doc: "A DNS zone hosted on the platform's name servers. Destroying it deletes all its records.",
  notes: "Each zone gets name servers of its own. After a replacement, give the new `name_servers` to your registrar.",
  path: "/dns/zones",
  list: { key: "zones", filters: { name: "name" } },
  tags: strictTags,
  protection: "data",
  loses: "all its records, and perhaps its name servers, which breaks the delegation at your registrar",
  attributes: {
    id: identifier("ID of the zone."),
    name: required(string, "Name of the zone. It is in lower case and ends in a dot, as in `example.com.`.", {
      replace: "a zone cannot be renamed",
      check: checkName,
    }),
    email: required(string, "Contact address for the zone's SOA record.", { check: notEmpty, alwaysSend: true }),
    description: optional(string, "What the zone is for.", { alwaysSend: true }),
    ttl: optionalComputed(number, "Default TTL in seconds.", {
      check: wholeNumber(1, 2 ** 31 - 1),
      ...resentTtl,
    }),
    name_servers: computed(unorderedListOf(hostNameType), "Name servers of the zone. Give these to your registrar.", {
      absent: KEEP,
    }),
    type: computed(nullable(string), "Always `primary`."),
    status: computed(nullable(string), "`active`, or `pending` for a while after a record has changed."),
    serial: computed(number, "Serial number of the SOA record. It rises when a record changes.", {
      changesWith: ["email", "ttl"],
    }),
    record_count: computed(number, "Number of records that can be edited."),
    ...timestamps,
  },
});

/** The records of one zone share one request. */
export const nameOfZone = (id: string, api: Api): Promise<string | undefined> =>
  cached(api, `name of the DNS zone ${id}`, async () => {
    const zone = await api.find(path`/dns/zones/${id}`, v.object({ name: text }));
    return zone?.name;
  });

export const dnsZoneLookup = lookupOf(dnsZone, {
  doc: "An existing DNS zone, by its ID or its name. The name may be in any letter case, and may lack its final dot.",
  by: ["id", "name"],
  omit: ["updated_at"],
  emptyStrings: true,
  normalizeName: storedName,
});
