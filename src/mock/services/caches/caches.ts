import * as v from "valibot";
import type { Call, Wire } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { invalidInput, optionalText, parse } from "../../platform/refusal";
import { strictTags } from "../../platform/tags";
import { checkQuota } from "../../platform/tenant";
import { change } from "../../platform/work";
import * as managed from "../managed/shared";

interface Options {
  persistenceMode: string;
  evictionPolicy: string;
  backupEnabled?: boolean;
  backupSchedule?: string;
  backupRetentionDays?: number;
}

interface Cache extends managed.Managed {
  /** As stored and echoed. */
  options: Options;
  /** What the server was started with, which no later write changes. */
  running: Pick<Options, "persistenceMode" | "evictionPolicy">;
}

const caches = managed.instanceStore<Cache>({ noun: "cache instance", prefix: "cch", resourceType: "cache" });

const OFFER: managed.Offer = {
  versions: { redis: ["7.2", "7.4"], valkey: ["8.1"] },
  flavors: ["cache.gp1.small", "cache.gp1.medium", "cache.mo1.small"],
};
/** The server's own are not known, so these differ from the ones that clients promise. */
const DEFAULTS = { persistenceMode: "aof", evictionPolicy: "allkeys-lru" };
const EVICTION = /^(noeviction|volatile-ttl|(allkeys|volatile)-(lru|lfu|random))$/;

const optionsSchema = v.object({
  persistenceMode: optionalText,
  evictionPolicy: optionalText,
  ...managed.backupFields,
});

function merged(type: string, old: Options, input: v.InferOutput<typeof optionsSchema>): Options {
  const { persistenceMode = old.persistenceMode, evictionPolicy = old.evictionPolicy } = input;
  const modes = ["rdb", "aof", "none", ...(type === "valkey" ? ["rdb+aof"] : [])];
  if (!modes.includes(persistenceMode)) throw invalidInput(`persistenceMode ${persistenceMode} is not one of ${modes}`);
  if (!EVICTION.test(evictionPolicy)) throw invalidInput(`evictionPolicy ${evictionPolicy} is not known`);
  if (type === "valkey") return { persistenceMode, evictionPolicy };
  const backupEnabled = input.backupEnabled ?? old.backupEnabled ?? false;
  if (backupEnabled && persistenceMode === "none") throw invalidInput("backups need a persistenceMode other than none");
  return {
    persistenceMode,
    evictionPolicy,
    backupEnabled,
    backupSchedule: input.backupSchedule ?? old.backupSchedule ?? (backupEnabled ? managed.DAILY : undefined),
    backupRetentionDays: input.backupRetentionDays ?? old.backupRetentionDays ?? managed.LEAST_RETENTION,
  };
}

const cacheWire: Wire<Cache> = (cache, spell, tenant) =>
  managed.instanceWire(cache, spell, tenant, "cache", {
    id: caches.spell(spell, cache),
    adminUsername: "default",
    port: cache.requireTls ? undefined : 6379,
    tlsPort: cache.tlsEnabled ? 6380 : undefined,
    ...cache.options,
  });

function resize(call: Call) {
  const cache = target(caches, call);
  const body = v.object({ storageGb: v.nullish(managed.gigabytes), flavorId: optionalText });
  const { storageGb, flavorId } = parse(body, call.body);
  if (!storageGb === !flavorId) throw invalidInput("give either storageGb or flavorId");
  const work = change(caches.type, "resize", cache, {
    busy: ["resizing"],
    check() {
      managed.checkRunning(cache);
      if (storageGb) managed.checkGrowth(cache, storageGb);
      if (flavorId && !OFFER.flavors.includes(flavorId)) throw invalidInput(`flavorId ${flavorId} is not offered`);
    },
    apply: () => Object.assign(cache, storageGb ? managed.sized(storageGb) : { flavorId }),
  });
  return managed.answerResize(call, work, cacheWire);
}

export const cacheKind = kind(caches, {
  name: "caches",
  path: "/caches",
  wire: cacheWire,
  tagRules: strictTags,
  badBody: invalidInput,
  create: {
    mode: "operation",
    body: v.object({
      ...managed.instanceFields,
      ...optionsSchema.entries,
      storageGb: v.nullish(managed.gigabytes, 10),
    }),
    make: (input, context) =>
      managed.newInstance(OFFER, input, context, ({ type }) => {
        const options = merged(type, DEFAULTS, input);
        checkQuota(context.tenant, "caches", caches.count(context.tenant) + 1);
        const { persistenceMode, evictionPolicy } = options;
        return { ...managed.sized(input.storageGb), options, running: { persistenceMode, evictionPolicy } };
      }),
    done: managed.startUp,
  },
  list: managed.instanceList,
  update: {
    method: "PUT",
    body: v.object({ ...managed.instanceUpdateFields, ...optionsSchema.entries }),
    check: (cache, input) => managed.checkUpdate(cache, input),
    apply(cache, input) {
      cache.options = merged(cache.type, cache.options, input);
    },
  },
  delete: { mode: "status", busy: ["deleting"] },
  routes: { "POST /caches/:id/resize": resize },
  control: {
    hidden: ({ running }) => ({ running }),
    seedDefaults: { name: "seeded", persistenceMode: "rdb", evictionPolicy: "noeviction" },
    seed: { body: v.object(managed.seedFields), apply: managed.seedInstance },
    patch: {
      body: v.object({ ...managed.patchFields, ...optionsSchema.entries }),
      apply(cache, input) {
        cache.options = merged(cache.type, cache.options, input);
        managed.patchInstance(cache, v.parse(v.object(managed.patchFields), input));
      },
    },
  },
});
