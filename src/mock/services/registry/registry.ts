import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { assignGiven, newRecord, type Stored } from "../../platform/record";
import { Refusal } from "../../platform/refusal";
import { json } from "../../platform/reply";
import { count } from "../../platform/settings";
import { optionalTags, strictTags, tagMap } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { shownTags } from "../../platform/wire";
import { settings } from "./settings";

interface Registry extends Stored {
  storageLimitBytes: number;
  storageUsedBytes: number;
  suspended: boolean;
}

export const registries = store<Registry>({ noun: "container registry", key: "singleton" });

export const ENDPOINT = "registry.frostmoln.example";
export const namespaceOf = (tenant: Tenant) => `t-mock${tenant.serial}`;

export const refusedFor = (status: number, code: string, reason: string, message: string, details = {}) =>
  new Refusal(status, code, message, { siblings: { details: { reason, ...details } } });

export function requireRegistry({ tenant }: Call): void {
  if (registries.find(tenant, "")) return;
  throw refusedFor(409, "invalid_state", "REGISTRY_NOT_ENABLED", "the tenant has no container registry");
}

export function checkRoom(limit: number | undefined, used: number, things: string): void {
  if (used >= (limit ?? Infinity)) throw new Refusal(403, "quota_exceeded", `at most ${limit} ${things} are allowed`);
}

export const tagFields = (record: Stored, tenant: Tenant) =>
  settings.of(tenant).registryTagsUnavailable ? { tags: null, tagsUnavailable: true } : { tags: shownTags(record) };

/** For the control routes, which show the tags whatever the API says. */
export const realTags = (record: Stored) => ({ tags: shownTags(record), tagsUnavailable: undefined });

export const retag = { method: "PATCH", body: v.object({ tags: tagMap }) } as const;

const registryWire: Wire<Registry> = (registry, _spell, tenant) => ({
  enabled: true,
  endpoint: ENDPOINT,
  namespace: namespaceOf(tenant),
  storageLimitBytes: registry.storageLimitBytes || undefined,
  storageUsedBytes: registry.storageUsedBytes || undefined,
  ...tagFields(registry, tenant),
});

export const registryKind = kind(registries, {
  name: "containerRegistries",
  path: "/registry/settings",
  wire: registryWire,
  tagRules: strictTags,
  guard(call) {
    if (call.request.method === "PATCH") requireRegistry(call);
  },
  create: {
    body: v.object({ tags: optionalTags }),
    make(_input, { tenant, tags }) {
      if (registries.find(tenant, "")) {
        throw refusedFor(409, "conflict", "REGISTRY_ALREADY_ENABLED", "the container registry is already enabled");
      }
      const record = newRecord(tenant, "active", { tags });
      return { ...record, storageLimitBytes: 10 * 2 ** 30, storageUsedBytes: 0, suspended: false };
    },
  },
  get: { absent: () => json({ enabled: false, endpoint: ENDPOINT }) },
  update: retag,
  control: {
    hidden: realTags,
    sharedFields: ["tags"],
    patch: {
      body: v.partial(v.object({ storageLimitBytes: count, storageUsedBytes: count, suspended: v.boolean() })),
      apply: (registry, input) => assignGiven<Registry>(registry, input),
    },
  },
});
