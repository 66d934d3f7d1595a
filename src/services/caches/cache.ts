// What Redis and Valkey instances have in common.

import {
  bool,
  computed,
  NO_CATALOG,
  notEmpty,
  nullableString,
  number,
  oneOf,
  optionalComputed,
  type PartialPlanning,
  required,
  string,
  type Update,
  versionType,
  wholeNumber,
} from "../../engine";
import {
  allocatedBytes,
  dataServiceNotes,
  managedAdvice,
  managedAttributes,
  planGrowth,
  portNumber,
  resize,
  softwareVersion,
} from "../managed/shared";

/** A create always sends these: the server's own defaults are not known, and neither can change later. */
export const DEFAULTS = { persistence_mode: "rdb", eviction_policy: "noeviction" };

const atStartOnly = {
  unchangeable:
    "the server's settings are fixed when it is created, so another value needs a new instance, which loses its data",
} as const;

export const cacheAttributes = (title: string, sampleVersion: string, modes: readonly string[]) => ({
  ...managedAttributes,
  version: required(versionType, `${title} version, such as \`${sampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
  }),
  flavor_id: required(string, "Size of the server, such as `cache.mo1.small`. Changing it restarts the cache.", {
    references: NO_CATALOG,
    check: notEmpty,
  }),
  storage_gb: optionalComputed(number, "Storage in GB. A new instance defaults to 10. It cannot shrink.", {
    check: wholeNumber(1),
    references: NO_CATALOG,
  }),
  persistence_mode: optionalComputed(
    string,
    `How data is kept on disk: ${modes.map((mode) => `\`${mode}\``).join(", ")}. A new instance defaults to \`rdb\`. It cannot be changed.`,
    { ...atStartOnly, absent: DEFAULTS.persistence_mode, check: oneOf(modes) },
  ),
  eviction_policy: optionalComputed(
    string,
    "Which keys are evicted when memory is full, such as `allkeys-lru`. A new instance defaults to `noeviction`. It cannot be changed.",
    { ...atStartOnly, absent: DEFAULTS.eviction_policy, check: notEmpty, references: NO_CATALOG },
  ),
  size_bytes: allocatedBytes("storage_gb", "flavor_id"),
  port: portNumber("Port for connections without TLS. Null if TLS is required."),
  tls_port: portNumber("Port for connections with TLS."),
  tls_enabled: computed(bool, "Whether the instance accepts TLS connections."),
  admin_username: computed(nullableString, "User name of the administrator."),
});

export type Cache = ReturnType<typeof cacheAttributes>;

export const cacheDeclaration = {
  path: "/caches",
  siblings: { redis: "frostmoln_redis_instance", valkey: "frostmoln_valkey_instance" },
  notes: dataServiceNotes,
  advice: () => managedAdvice,
} as const;

export function planCache(planning: PartialPlanning<Cache>): void {
  const { config, prior, planned, action, set, warn } = planning;
  if (!prior) {
    set({
      persistence_mode: config.persistence_mode ?? DEFAULTS.persistence_mode,
      eviction_policy: config.eviction_policy ?? DEFAULTS.eviction_policy,
    });
  }
  planGrowth("A cache", "storage_gb", planning);
  if (!prior || planned.flavor_id === prior.flavor_id || action() === "replace") return;
  const loss = prior.persistence_mode === "none" ? " That loses all its data, since persistence_mode is none." : "";
  warn(`This plan restarts the cache ${JSON.stringify(prior.name)}`, `flavor_id changes.${loss}`, "flavor_id");
}

/** The platform takes one of the two in a request. */
export async function resizeCache<X>(update: Update<Cache, X>): Promise<void> {
  await resize(update, "storage_gb");
  await resize(update, "flavor_id");
}
