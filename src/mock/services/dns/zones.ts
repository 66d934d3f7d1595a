import * as v from "valibot";
import type { Wire } from "../../http/call";
import { byName, byTag, kind } from "../../kind/kind";
import { absentAs, newRecord } from "../../platform/record";
import { conflict, optionalText, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import { perTenant, type Tenant } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { optionalTtl, recordSets, type Zone, zones } from "./records";
import { settings } from "./settings";
import { isDomainName } from "./values";

const DEFAULT_TTL = 3600;

const zoneName = v.pipe(
  v.string(),
  v.trim(),
  v.toLowerCase(),
  v.transform((name) => (name.endsWith(".") ? name : `${name}.`)),
  v.check(isDomainName, "is not a domain name"),
);

const zoneWire: Wire<Zone> = (zone, spell, tenant) =>
  omitEmpty({
    id: zones.spell(spell, zone),
    name: zone.name,
    email: zone.email,
    description: zone.description,
    type: "primary",
    status: zone.status,
    ttl: zone.ttl,
    serial: zone.serial,
    recordCount: recordSets.all(tenant, zone).length,
    nameServers: zone.nameServers,
    tags: shownTags(zone),
    createdAt: zone.createdAt,
    updatedAt: zone.updatedAt,
  });

const zonesMade = perTenant(() => ({ count: 0 }));

function nextNameServers(tenant: Tenant): string[] {
  const index = settings.of(tenant).dnsSameNameServers ? 0 : zonesMade(tenant).count++ % 26;
  return ["ns1", "ns2"].map((host) => `${host}.set-${String.fromCharCode(97 + index)}.dns.frostmoln.cloud.`);
}

export const zoneKind = kind(zones, {
  name: "dnsZones",
  path: "/dns/zones",
  wire: zoneWire,
  tagRules: strictTags,
  create: {
    body: v.object({
      name: zoneName,
      email: requiredText,
      description: optionalText,
      ttl: optionalTtl,
      tags: optionalTags,
    }),
    make({ name, email, description, ttl }, { tenant, tags }) {
      if (zones.all(tenant).some((zone) => zone.name === name)) throw conflict(`the zone ${name} already exists`);
      const record = newRecord(tenant, "active", { name, description, tags });
      // Above 2^31, which a client that reads a signed 32-bit number gets wrong.
      return {
        ...record,
        email,
        ttl: ttl ?? DEFAULT_TTL,
        serial: 3_000_000_000,
        recordWrites: 0,
        nameServers: nextNameServers(tenant),
      };
    },
  },
  list: { key: "zones", filters: { name: byName, tag: byTag } },
  update: {
    method: "PUT",
    body: v.object({
      email: v.nullish(requiredText),
      description: v.nullish(v.string()),
      ttl: optionalTtl,
      tags: optionalTags,
    }),
    apply: (zone, input, { tenant }) =>
      changeZone(zone, { ...input, ...absentAs(tenant, input, { ttl: DEFAULT_TTL }) }),
    reply: (shown, _zone, { tenant }) =>
      settings.of(tenant).dnsBareZoneUpdates ? { ...shown, recordCount: 0, nameServers: undefined } : shown,
  },
  delete: {},
  control: {
    seedDefaults: { name: "seeded.example", email: "hostmaster@example.com" },
    patch: { body: v.object({ email: v.optional(requiredText), ttl: optionalTtl }), apply: changeZone },
  },
});

/** Both fields are in the zone's SOA record, so a change moves the serial. */
function changeZone(zone: Zone, input: { email?: string | null; ttl?: number | null }): void {
  const [email, ttl] = [input.email ?? zone.email, input.ttl ?? zone.ttl];
  if (email !== zone.email || ttl !== zone.ttl) Object.assign(zone, { email, ttl, serial: zone.serial + 1 });
}
