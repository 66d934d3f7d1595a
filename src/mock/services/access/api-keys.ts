import * as v from "valibot";
import type { Wire } from "../../http/call";
import { alsoInHomeTenant, byTag, kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { newUuid } from "../../platform/random";
import { assignGiven, newRecord, type Stored } from "../../platform/record";
import { invalid, optionalText, Refusal, requiredText, wrongState } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { optionalTags, strictTags } from "../../platform/tags";
import { type Tenant, timestamp } from "../../platform/tenant";
import { omitEmpty, shownTags } from "../../platform/wire";
import { SCOPES } from "./scopes";
import { settings } from "./settings";

interface ApiKey extends Stored {
  key: string;
  scopes: string[];
  expiresAt: string;
  rateLimit?: number;
}

export const apiKeys = store<ApiKey>({ noun: "API key", prefix: "key" });

const YEAR = 365 * 86_400_000;
const scopeList = v.optional(v.array(requiredText));
const instant = v.pipe(
  v.string(),
  v.regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/, "must be an RFC 3339 timestamp"),
  v.check((text) => !Number.isNaN(Date.parse(text)), "is not a real time"),
  v.check((text) => new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10)), "is not a real day"),
  v.transform((text) => new Date(text).toISOString().replace(/\.\d+Z$/, "Z")),
);

function checkScopes(tenant: Tenant, scopes: string[]): void {
  if (settings.of(tenant).apiKeyScopesRetired) {
    if (scopes.length > 0) throw new Refusal(400, "API_KEY_SCOPES_RETIRED", "scopes are retired; attach a policy");
    return;
  }
  if (scopes.length === 0) throw invalid("scopes", "needs at least one scope");
  if (scopes.includes("*")) throw new Refusal(400, "WILDCARD_SCOPE_NOT_ALLOWED", "the scope * is not allowed");
  const unknown = scopes.find((wanted) => !SCOPES.some(({ scope }) => scope === wanted));
  if (unknown) throw invalid("scopes", `${unknown} is not a scope`);
}

const statusOf = (key: ApiKey, tenant: Tenant) =>
  key.status === "active" && key.expiresAt < timestamp(tenant.settings) ? "expired" : key.status;

const keyWire: Wire<ApiKey> = (key, spell, tenant) => ({
  ...omitEmpty({
    id: apiKeys.spell(spell, key),
    name: key.name,
    description: key.description,
    keyPrefix: key.key.slice(0, 13),
    scopes: key.scopes,
    expiresAt: key.expiresAt,
    rateLimit: key.rateLimit || undefined,
    status: statusOf(key, tenant),
    createdAt: key.createdAt,
  }),
  tags: shownTags(key),
});

export const apiKeyKind = alsoInHomeTenant(
  kind(apiKeys, {
    name: "apiKeys",
    path: "/api-keys",
    wire: keyWire,
    tagRules: strictTags,
    create: {
      body: v.object({
        name: requiredText,
        description: optionalText,
        scopes: scopeList,
        expiresAt: v.optional(instant),
        rateLimit: v.optional(count),
        tags: optionalTags,
      }),
      make({ name, description, scopes = [], rateLimit, ...input }, { tenant, tags, call }) {
        // A seed may have scopes, which makes it an old key.
        if (call) checkScopes(tenant, scopes);
        const { expiresAt = timestamp(tenant.settings, Date.now() + YEAR) } = input;
        if (expiresAt > timestamp(tenant.settings, Date.now() + 2 * YEAR)) {
          throw new Refusal(400, "API_KEY_LIFETIME_EXCEEDS_MAX", "a key may live for at most 2 years");
        }
        const key = `fmk_mock_${newUuid(tenant.settings).replaceAll("-", "")}`;
        return { ...newRecord(tenant, "active", { name, description, tags }), key, scopes, expiresAt, rateLimit };
      },
      reply: (apiKey, { key }) => ({ apiKey, key }),
    },
    list: { key: "apiKeys", paging: "cursor", filters: { tag: byTag } },
    update: {
      method: "PATCH",
      body: v.object({
        name: v.optional(requiredText),
        description: v.optional(v.string()),
        scopes: scopeList,
        rateLimit: v.optional(count),
        tags: optionalTags,
      }),
      check(key, input, { tenant }) {
        const status = statusOf(key, tenant);
        const onlyTags = Object.keys(input).every((field) => field === "tags");
        if (status !== "active" && !onlyTags) throw wrongState(`only the tags of a key that is ${status} can change`);
        if (input.scopes) checkScopes(tenant, input.scopes);
      },
      apply: (key, { scopes, rateLimit }) => assignGiven(key, { scopes, rateLimit }),
    },
    delete: {},
    control: {
      seedDefaults: { name: "seeded" },
      hidden: ({ key }) => ({ key }),
      patch: {
        body: v.object({ scopes: scopeList, expiresAt: v.optional(instant), rateLimit: v.optional(count) }),
        apply: (key, input) => assignGiven(key, input),
      },
    },
  }),
);
