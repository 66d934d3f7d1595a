// What Redis and Valkey instances have in common.
import {
  bool,
  computed,
  type Draft,
  notEmpty,
  nullableString,
  number,
  oneOf,
  optionalComputed,
  required,
  string,
  type Update,
  wholeNumber,
} from "../../engine";
import {
  dataServiceNotes,
  growingStorage,
  managedAdvice,
  managedAttributes,
  portNumber,
  softwareVersion,
} from "../../engine/managed-attributes";
import { resize } from "../../engine/managed-service";
import { warnOfSmallGrowth } from "../../engine/managed-sizes";
import type { Report } from "../../framework";

/** A create always sends these: the server's own defaults are not known, and neither can change later. */
const DEFAULTS = { persistence_mode: "rdb", eviction_policy: "noeviction" };

const atStartOnly = {
  stable: true,
  unchangeable:
    "the server reads it only when it is made, so for another value apply with -replace, which loses its data",
} as const;

export const cacheAttributes = (title: string, sampleVersion: string, modes: readonly string[]) => ({
  ...managedAttributes,
  version: required(string, `${title} version, such as \`${sampleVersion}\`.`, { ...softwareVersion, check: notEmpty }),
  flavor_id: required(string, "Flavor, such as `cache.mo1.small`. Changing it restarts the cache.", {
    check: notEmpty,
  }),
  storage_gb: optionalComputed(number, "Storage in GB. Left out, a new instance gets 10. It cannot shrink.", {
    ...growingStorage,
    stable: true,
    check: wholeNumber(1),
  }),
  persistence_mode: optionalComputed(
    string,
    `How it keeps its data on disk: ${modes.map((mode) => `\`${mode}\``).join(", ")}. Left out, a new instance gets \`rdb\`. It cannot be changed.`,
    { ...atStartOnly, absent: DEFAULTS.persistence_mode, check: oneOf(modes) },
  ),
  eviction_policy: optionalComputed(
    string,
    "What it drops when memory is full, such as `allkeys-lru`. Left out, a new instance gets `noeviction`. It cannot be changed.",
    { ...atStartOnly, absent: DEFAULTS.eviction_policy, check: notEmpty },
  ),
  port: portNumber("Port for connections without TLS. Null if TLS is required."),
  tls_port: portNumber("Port for connections with TLS."),
  tls_enabled: computed(bool, "Whether it offers TLS.", { stable: true }),
  admin_username: computed(nullableString, "Name of the administrator.", { stable: true }),
});

export type Cache = ReturnType<typeof cacheAttributes>;

export const cacheDeclaration = {
  version: 1,
  collection: "/caches",
  siblings: { redis: "frostmoln_redis_instance", valkey: "frostmoln_valkey_instance" },
  notes: dataServiceNotes,
  advice: () => managedAdvice,
} as const;

export function planCache(
  draft: Pick<Draft<Cache>, "config" | "prior" | "planned" | "set"> & { replacedBy(): readonly string[] },
  report: Report<Cache>,
): void {
  const { config, prior, planned } = draft;
  if (!prior) {
    draft.set({
      persistence_mode: config.persistence_mode ?? DEFAULTS.persistence_mode,
      eviction_policy: config.eviction_policy ?? DEFAULTS.eviction_policy,
    });
  }
  warnOfSmallGrowth("storage_gb", draft, report);
  if (!prior || planned.flavor_id === prior.flavor_id || draft.replacedBy().length > 0) return;
  const loss = prior.persistence_mode === "none" ? " That loses all its data, since persistence_mode is none." : "";
  report.warn(`This plan restarts the cache ${JSON.stringify(prior.name)}`, `flavor_id changes.${loss}`, "flavor_id");
}

/** The platform takes one of the two in a request. */
export async function resizeCache<X>(update: Update<Cache, X>): Promise<void> {
  for (const name of ["storage_gb", "flavor_id"] as const)
    await resize(update, [name], ({ shown }) => shown[name] === update.input[name]);
}
