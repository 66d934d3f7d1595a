import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import { type Store, store } from "../../kind/store";
import { newRecord, type Stored } from "../../platform/record";
import { requiredText } from "../../platform/refusal";
import { json, noContent } from "../../platform/reply";
import { count } from "../../platform/settings";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty } from "../../platform/wire";
import { type Bucket, buckets, noStorageAccount } from "./records";
import { settings } from "./settings";

type Rule = Record<string, unknown>;

interface Configuration extends Stored {
  parent: Bucket;
  rules: Rule[];
}

const cors = store<Configuration>({ noun: "CORS configuration", key: "singleton", parent: buckets });
const lifecycles = store<Configuration>({ noun: "lifecycle configuration", key: "singleton", parent: buckets });

const texts = v.array(requiredText);
const corsRule = v.object({
  id: v.nullish(v.string()),
  allowedOrigins: v.pipe(texts, v.nonEmpty()),
  allowedMethods: v.pipe(v.array(v.picklist(["GET", "PUT", "POST", "DELETE", "HEAD"])), v.nonEmpty()),
  allowedHeaders: v.nullish(texts),
  exposeHeaders: v.nullish(texts),
  maxAgeSeconds: v.nullish(count),
});

const unsupported = v.optional(v.never());
const lifecycleRule = v.pipe(
  v.object({
    id: requiredText,
    enabled: v.boolean(),
    prefix: v.nullish(v.string()),
    expirationDays: v.nullish(count),
    noncurrentVersionExpirationDays: v.nullish(count),
    abortIncompleteMultipartUploadDays: v.nullish(count),
    transitionDays: unsupported,
    transitionStorageClass: unsupported,
    tags: unsupported,
  }),
  v.check(
    (rule) =>
      Boolean(rule.expirationDays || rule.noncurrentVersionExpirationDays || rule.abortIncompleteMultipartUploadDays),
    "has no action",
  ),
);

export function addPortalRule(tenant: Tenant, parent: Bucket): void {
  const rule = {
    id: "portal",
    allowedOrigins: ["https://portal.frostmoln.example"],
    allowedMethods: ["GET", "PUT", "POST", "DELETE", "HEAD"],
    allowedHeaders: ["*"],
  };
  cors.add(tenant, { ...newRecord(tenant, "active"), parent, rules: [rule], platformMade: true });
}

function guard({ tenant }: Call): void {
  if (settings.of(tenant).storageAccountUnresolved !== "never") throw noStorageAccount();
}

function shownRules(configurations: Store<Configuration>, { rules }: Configuration, tenant: Tenant): Rule[] {
  const isSorted = configurations === lifecycles && settings.of(tenant).lifecycleRulesSorted;
  return (isSorted ? rules.toSorted((a, b) => (String(a.id) < String(b.id) ? -1 : 1)) : rules).map(omitEmpty);
}

function configurationKind(
  configurations: Store<Configuration>,
  options: { name: string; path: string; rules: v.GenericSchema<unknown, Rule[]>; seedRule: Rule },
) {
  const body = v.object({ rules: v.nullish(options.rules, () => []) });
  /** A PUT with no rules deletes the configuration. */
  function dropIfEmpty(configuration: Configuration, tenant: Tenant): void {
    if (configuration.rules.length === 0) configurations.remove(tenant, configuration);
  }
  function replace(configuration: Configuration, { rules }: { rules: Rule[] }, tenant: Tenant): void {
    dropIfEmpty(Object.assign(configuration, { rules, platformMade: false }), tenant);
  }
  return kind(configurations, {
    name: options.name,
    path: options.path,
    wire: (configuration, _spell, tenant) => ({ rules: shownRules(configurations, configuration, tenant) }),
    guard,
    create: {
      method: "PUT",
      body,
      make: ({ rules }, { tenant, parent }) => ({ ...newRecord(tenant, "active"), parent, rules }),
      done: dropIfEmpty,
      reply: () => undefined,
    },
    get: { absent: () => json({ rules: [] }) },
    update: {
      method: "PUT",
      body,
      apply: (configuration, input, { tenant }) => replace(configuration, input, tenant),
      reply: () => undefined,
    },
    delete: { absent: noContent },
    control: {
      parentField: "bucket",
      seedDefaults: { rules: [options.seedRule] },
      sharedFields: [],
      patch: { body: v.object({ rules: options.rules }), apply: replace },
    },
  });
}

export const corsKind = configurationKind(cors, {
  name: "bucketCorsConfigurations",
  path: "/buckets/:bucket/cors",
  rules: v.pipe(v.array(corsRule), v.maxLength(100)),
  seedRule: { allowedOrigins: ["https://seeded.example"], allowedMethods: ["GET"] },
});

export const lifecycleKind = configurationKind(lifecycles, {
  name: "bucketLifecycleConfigurations",
  path: "/buckets/:bucket/lifecycle",
  rules: v.pipe(
    v.array(lifecycleRule),
    v.maxLength(1000),
    v.check((rules) => new Set(rules.map(({ id }) => id)).size === rules.length, "repeats an id"),
  ),
  seedRule: { id: "seeded", enabled: true, prefix: "tmp/", expirationDays: 30 },
});
