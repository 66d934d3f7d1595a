import * as v from "valibot";
import { byTag, kind } from "../../kind/kind";
import { newRecord } from "../../platform/record";
import { conflict, requiredText } from "../../platform/refusal";
import { optionalTags, strictTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import { type Domain, domains, servers } from "./records";

function setDefault(tenant: Tenant, domain: Domain, isDefault: boolean): Domain {
  if (isDefault) for (const other of domains.all(tenant, domain.parent)) other.isDefault = false;
  return Object.assign(domain, { isDefault });
}

const flag = v.nullish(v.boolean(), false);

export const domainKind = kind(domains, {
  name: "webDomains",
  path: "/webservers/:server/domains",
  wire: (domain, spell) => ({
    id: domains.spell(spell, domain),
    instanceId: servers.spell(spell, domain.parent),
    domainName: domain.name,
    tlsEnabled: domain.tlsEnabled,
    isDefault: domain.isDefault,
    createdAt: domain.createdAt,
    tags: shownTags(domain),
  }),
  tagRules: strictTags,
  create: {
    body: v.object({ domainName: requiredText, tlsEnabled: flag, isDefault: flag, tags: optionalTags }),
    make({ domainName: name, tlsEnabled, isDefault }, { tenant, parent, tags }) {
      if (domains.all(tenant, parent).some((other) => other.name.toLowerCase() === name.toLowerCase())) {
        throw conflict(`${name} is already bound to this instance`);
      }
      const domain = { ...newRecord(tenant, "active", { name, tags }), parent, tlsEnabled, isDefault };
      return setDefault(tenant, domain, isDefault);
    },
  },
  get: false,
  list: { key: "domains", filters: { tag: byTag } },
  update: { method: "PATCH", body: v.strictObject({ tags: optionalTags }) },
  delete: {},
  control: {
    parentField: "instanceId",
    seedDefaults: { domainName: "seeded.example.com" },
    sharedFields: ["createdAt", "tags"],
    patch: {
      body: v.object({ isDefault: v.optional(v.boolean()) }),
      apply: (domain, { isDefault = domain.isDefault }, tenant) => setDefault(tenant, domain, isDefault),
    },
  },
});
