import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { later } from "../../platform/later";
import { defaultTagsOf, newRecord, ownDefaultTags, type Stored } from "../../platform/record";
import { nested, orRefusal, parse, Refusal } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { type Tags, tagMap, tenantDefaultTags } from "../../platform/tags";
import { perTenant, type Tenant } from "../../platform/tenant";
import { badInput, checkScope } from "./scope";
import { settings } from "./settings";

/** It has a record only while the set is not empty, so that an emptied set does not count as left behind. */
const sets = store<Stored>({ noun: "default tag set", key: "singleton" });
const written = perTenant((): { tags?: Tags } => ({}));

export const currentDefaults = (tenant: Tenant): Tags => written(tenant).tags ?? defaultTagsOf(tenant);

function publish(tenant: Tenant, tags: Tags): void {
  written(tenant).tags = tags;
  later(tenant, settings.of(tenant).defaultTagsDelay, () => {
    ownDefaultTags(tenant).tags = written(tenant).tags;
  });
}

sets.onRemove((tenant) => publish(tenant, {}));

const body = v.strictObject({ tags: tagMap });

function replace(tenant: Tenant, tags: Tags): Stored {
  publish(tenant, tenantDefaultTags(tags));
  return Object.assign(sets.find(tenant, "") ?? sets.add(tenant, newRecord(tenant, "active")), { tags });
}

export function checkAccess(call: Call): void {
  checkScope(call);
  if (!settings.of(call.tenant).defaultTagsAvailable)
    throw nested(503, "NOT_AVAILABLE", "default tags are not available");
}

export const defaultTagsKind = kind(sets, {
  name: "tenantDefaultTags",
  path: "/default-tags",
  wire: ({ tags }) => ({ tags }),
  guard: checkAccess,
  create: { method: "PUT", seedOnly: true, body, make: ({ tags }, { tenant }) => replace(tenant, tags) },
  get: { absent: ({ tenant }) => json({ tags: currentDefaults(tenant) }) },
  routes: {
    "PUT /default-tags": (call) => {
      const set = orRefusal(() => replace(call.tenant, parse(body, call.body).tags));
      if (set instanceof Refusal) throw badInput(set.message);
      if (Object.keys(set.tags).length === 0) sets.remove(call.tenant, set);
      return json({ tags: set.tags });
    },
  },
  control: {
    hidden: (_set, spell, tenant) => ({ tenantId: spell("ten", tenant.id) }),
    seedDefaults: { tags: { seeded: "yes" } },
    sharedFields: [],
    patch: { body, apply: (_set, { tags }, tenant) => replace(tenant, tags) },
  },
});
