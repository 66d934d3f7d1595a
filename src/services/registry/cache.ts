import * as v from "valibot";
import {
  computed,
  idType,
  keyed,
  lengthBetween,
  notOffered,
  nullableNonZero,
  nullableString,
  optional,
  required,
  slot,
  string,
  UNKNOWN,
  writeOnlyTwin,
  writeOnlyVersion,
} from "../../engine";
import { enableFirst, NOT_ENABLED, registryTags } from "./common";
import { CACHES, readUpstreams } from "./upstreams";

const FIXED = "the platform accepts a cache's credentials only when it creates the cache";
const CREDENTIALS = ["username", "password", "password_wo_version"] as const;

/** From an import until the first update, state does not know which credentials the cache has. */
const imported = slot("credentials_unknown_v1", v.literal(true));

export const cache = keyed({
  noun: "registry cache",
  doc: "A pull-through cache of a public container registry, called its upstream. A tenant has at most one cache for each upstream.",
  notes: `The platform never checks or shows the credentials. A wrong password only shows when a pull fails.

After an import, the provider assumes that the cache already has the configured credentials, and sends nothing. To send them, apply with \`-replace\`.`,
  key: ["upstream"],
  createPath: CACHES,
  path: CACHES,
  list: { key: "data", use: "read", emptyIf: NOT_ENABLED },
  updateMethod: "PATCH",
  nameAttribute: "upstream",
  tags: registryTags,
  loses: "its cached images, which are then pulled from the upstream again",
  attributes: {
    id: computed(string, "The same as `upstream`."),
    upstream: required(
      string,
      "Registry to cache. Use a `key` from the data source `frostmoln_container_registry_cache_upstreams`.",
      {
        replace: "a cache serves one upstream",
        check: lengthBetween(1, 64),
      },
    ),
    username: optional(string, "User name at the upstream registry. Requires `password` or `password_wo`.", {
      replace: FIXED,
      read: false,
      check: lengthBetween(1, 255),
    }),
    password: optional(string, "Password or token at the upstream registry.", {
      replace: FIXED,
      read: false,
      sensitive: true,
      check: lengthBetween(1, 1024),
    }),
    password_wo: { ...writeOnlyTwin("password"), check: lengthBetween(1, 1024) },
    password_wo_version: writeOnlyVersion("password", FIXED),
    tenant_id: computed(idType, "ID of the tenant.", { field: false }),
    namespace: computed(nullableString, "The cache's namespace in the registry."),
    pull_path: computed(nullableString, "Prefix to put before an image's name to pull it through the cache."),
    display: computed(nullableString, "Display name of the upstream registry."),
    used_bytes: computed(nullableNonZero, "Size of the cached images in bytes, or null if there are none."),
  },

  validate({ username, password, password_wo }, { error }) {
    const secret = password ?? password_wo;
    if ([username, password, password_wo].includes(UNKNOWN) || (username === null) === (secret === null)) return;
    error(
      "A cache needs both a user name and a password, or neither",
      `The platform would store half a credential, and pulls would fail. Set ${username === null ? "username" : "password_wo or password"} too.`,
      username === null ? undefined : "username",
    );
  },
  plan({ prior, privateState, replaces, takeOnTrust }) {
    if (!prior || !privateState.get(imported) || replaces("upstream")) return;
    takeOnTrust(
      CREDENTIALS.filter((name) => prior[name] === null),
      `The credentials of the imported cache "${prior.upstream}" are taken on trust`,
      "The platform does not show them, so they go into state and are not sent. If the cache has others, apply with -replace.",
    );
  },
  async verify({ upstream, username }, api) {
    if (!upstream) return undefined;
    const { upstreams } = await readUpstreams(api);
    const keys = upstreams.map(({ key }) => key);
    const lacksLogin = username === null && upstreams.some((one) => one.key === upstream && one.requires_credentials);
    return {
      upstream: lacksLogin ? `${upstream} needs a username and a password.` : notOffered("upstream", upstream, keys),
    };
  },
  advice: () => ({
    ...enableFirst,
    UPSTREAM_NOT_PERMITTED: "The data source frostmoln_container_registry_cache_upstreams lists the keys on offer.",
    UPSTREAM_CREDENTIALS_REQUIRED: "Set username, and password_wo or password.",
    quota_exceeded: "The tenant has as many caches as it may. Delete one first.",
  }),

  observe(_found, _prior, { api, importing, privateState }) {
    if (importing) privateState.set(imported, true);
    return { tenant_id: api.connection.tenantId };
  },
  async update({ send, prior, privateState }) {
    await send(["tags"], { query: { upstream: prior.upstream } });
    privateState.set(imported, undefined);
  },
  delete: ({ remove, id }) => remove({ query: { upstream: id } }),
});
