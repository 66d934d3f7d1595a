import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { write } from "../../http/write";
import { kind } from "../../kind/kind";
import { store } from "../../kind/store";
import { deleteWork, updateWork } from "../../kind/writes";
import { assignGiven, newRecord, type Stored } from "../../platform/record";
import { optionalText, parse, requiredText } from "../../platform/refusal";
import { count } from "../../platform/settings";
import { optionalTags, strictTags } from "../../platform/tags";
import type { Tenant } from "../../platform/tenant";
import { checkRoom, ENDPOINT, namespaceOf, realTags, refusedFor, requireRegistry, retag, tagFields } from "./registry";
import { settings } from "./settings";

/** Its name is its upstream. */
interface Cache extends Stored {
  display: string;
  username?: string;
  password?: string;
  usedBytes?: number;
}

export const caches = store<Cache>({ noun: "registry cache", key: "name" });

const UPSTREAMS = [
  { key: "dockerhub", display: "Docker Hub", requiresCredentials: true },
  { key: "ghcr", display: "GitHub Container Registry", requiresCredentials: false },
  { key: "quay", display: "Quay", requiresCredentials: false },
  { key: "k8s", display: "Kubernetes registry", requiresCredentials: false },
  { key: "gcr", display: "Google Container Registry", requiresCredentials: false },
  { key: "ecr-public", display: "Amazon ECR Public", requiresCredentials: false },
];

const upstreamsFor = (tenant: Tenant) => (settings.of(tenant).registryOffersUpstreams ? UPSTREAMS : []);
const limitOf = (tenant: Tenant) => tenant.settings.quota.registryCaches ?? 5;
export const cacheNamespace = (tenant: Tenant, cache: Cache) => `${namespaceOf(tenant)}-cache-${cache.name}`;

const cacheWire: Wire<Cache> = (cache, _spell, tenant) => ({
  upstream: cache.name,
  display: cache.display,
  namespace: cacheNamespace(tenant, cache),
  pullPath: `${ENDPOINT}/${cacheNamespace(tenant, cache)}`,
  usedBytes: cache.usedBytes,
  ...tagFields(cache, tenant),
});

const named = ({ tenant, query }: Call) =>
  caches.require(tenant, parse(v.object({ upstream: requiredText }), query).upstream);

export const cacheKind = kind(caches, {
  name: "registryCaches",
  path: "/registry/caches",
  wire: cacheWire,
  tagRules: strictTags,
  guard: requireRegistry,
  create: {
    body: v.object({
      upstream: v.pipe(requiredText, v.maxLength(64)),
      username: v.nullish(v.pipe(v.string(), v.maxLength(255)), ""),
      password: v.nullish(v.pipe(v.string(), v.maxLength(1024)), ""),
      tags: optionalTags,
    }),
    make({ upstream, username, password }, { tenant, tags }) {
      const row = upstreamsFor(tenant).find(({ key }) => key === upstream);
      if (!row) {
        const permitted = upstreamsFor(tenant).map(({ key }) => key);
        throw refusedFor(400, "invalid_request", "UPSTREAM_NOT_PERMITTED", "unknown upstream", { permitted });
      }
      if (row.requiresCredentials && !(username && password)) {
        throw refusedFor(400, "invalid_request", "UPSTREAM_CREDENTIALS_REQUIRED", `${upstream} needs credentials`);
      }
      if (caches.find(tenant, upstream)) {
        throw refusedFor(409, "conflict", "CACHE_ALREADY_EXISTS", `${upstream} already has a cache`);
      }
      checkRoom(limitOf(tenant), caches.count(tenant), "caches");
      return { ...newRecord(tenant, "active", { name: upstream, tags }), display: row.display, username, password };
    },
  },
  get: false,
  list: {
    key: "data",
    paging: "none",
    extra: ({ tenant }) => ({ limit: limitOf(tenant), upstreams: upstreamsFor(tenant) }),
  },
  routes: {
    "PATCH /registry/caches": (call) => {
      const input = parse(retag.body, call.body);
      const work = updateWork(caches, { update: retag, tagRules: strictTags }, named(call), input, call);
      return write(call, work, { wire: cacheWire });
    },
    "DELETE /registry/caches": (call) => write(call, deleteWork(caches, {}, named(call), call), {}),
  },
  control: {
    seedDefaults: { upstream: "quay" },
    hidden: (cache) => ({ ...realTags(cache), username: cache.username, password: cache.password }),
    sharedFields: ["tags"],
    patch: {
      body: v.object({ display: optionalText, usedBytes: v.optional(count) }),
      apply: (cache, input) => assignGiven<Cache>(cache, input),
    },
  },
});
