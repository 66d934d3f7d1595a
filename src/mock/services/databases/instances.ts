import * as v from "valibot";
import type { Call } from "../../http/call";
import { kind } from "../../kind/kind";
import { target } from "../../kind/locate";
import { conflict, invalidInput, optionalText, parse, requiredText } from "../../platform/refusal";
import { strictTags } from "../../platform/tags";
import { change } from "../../platform/work";
import * as managed from "../managed/shared";
import { create, databaseSize } from "./create";
import { extensionRoutes, extensionsWire } from "./extensions";
import { isArchiving, mergedPolicy, policySchema } from "./policy";
import { checkIdle, type Database, databases, replicas } from "./records";
import { checkMayArchive, offersRecovery, setPolicy, startArchiving, windowWire } from "./recovery";
import { restore } from "./restore";
import { databaseWire } from "./wire";

const resizeSchema = v.object({
  storageGb: v.nullish(managed.gigabytes),
  flavorId: optionalText,
  backupSchedule: managed.backupFields.backupSchedule,
});

function resize(call: Call) {
  const { tenant } = call;
  const database = target(databases, call);
  const { storageGb, flavorId, backupSchedule } = parse(resizeSchema, call.body);
  if (flavorId) throw invalidInput("the flavor of a database cannot change");
  if (!storageGb) throw invalidInput("storageGb is required");
  // Only point-in-time recovery ties the schedule to the size.
  const policy = () => mergedPolicy(database, isArchiving(database) ? { backupSchedule } : {}, storageGb);
  const work = change(databases.type, "resize", database, {
    busy: ["resizing"],
    check() {
      checkIdle(tenant, database);
      managed.checkGrowth(database, storageGb);
      policy();
      for (const replica of replicas.all(tenant, database)) {
        if (managed.statusOf(replica) !== "running") throw conflict("all replicas must be running to resize");
        if (!replica.hasDataVolume) throw conflict(`replica ${replica.name} has no data volume`);
      }
    },
    apply: () => Object.assign(database, managed.sized(storageGb), policy()),
  });
  return managed.answerResize(call, work, databaseWire);
}

const time = v.pipe(v.string(), v.isoTimestamp(), v.transform(Date.parse));

/** What both a seed and a patch can set. */
const history = {
  extensions: v.optional(v.array(requiredText)),
  earliestRestorableTime: v.optional(time),
  archivingStoppedAt: v.optional(time),
};

function setHistory(database: Database, input: v.InferOutput<v.ObjectSchema<typeof history, undefined>>): void {
  if (input.extensions) database.extensions = new Map(input.extensions.map((name) => [name, { status: "enabled" }]));
  database.windowStart = input.earliestRestorableTime ?? database.windowStart;
  database.archivingStoppedAt = input.archivingStoppedAt ?? database.archivingStoppedAt;
}

const plainPatch = v.object({
  ...managed.patchFields,
  haEnabled: v.optional(v.boolean()),
  haStatus: v.optional(requiredText),
  publicIp: v.optional(v.string()),
  parameterGroupId: v.optional(v.string()),
  pitrArchivePausedReason: v.optional(v.string()),
  nextExtensionFailure: v.optional(requiredText),
});

export const databaseKind = kind(databases, {
  name: "databases",
  path: "/databases",
  wire: databaseWire,
  tagRules: strictTags,
  badBody: invalidInput,
  create,
  get: {
    wire: (database, spell, tenant) => ({ ...databaseWire(database, spell, tenant), ...windowWire(tenant, database) }),
  },
  list: managed.instanceList,
  update: {
    method: "PUT",
    body: v.object({
      ...managed.instanceUpdateFields,
      ...policySchema.entries,
      parameterGroupId: v.nullish(v.string()),
    }),
    check(database, input, { tenant }) {
      managed.checkUpdate(database, input);
      if (!managed.isOnlyTags(input)) checkIdle(tenant, database);
    },
    apply(database, input, { tenant }) {
      const pitrEnabled = offersRecovery(tenant, database.type) ? input.pitrEnabled : undefined;
      const policy = mergedPolicy(database, { ...input, pitrEnabled }, database.storageGb);
      if (pitrEnabled) checkMayArchive(tenant, database);
      setPolicy(tenant, database, policy);
      database.parameterGroupId = input.parameterGroupId ?? database.parameterGroupId;
    },
  },
  delete: {
    mode: "status",
    busy: ["deleting"],
    check(database, { tenant }) {
      if (replicas.all(tenant, database).length > 0) throw conflict("the instance has read replicas");
    },
  },
  routes: { ...extensionRoutes, "POST /databases/:id/resize": resize, "POST /databases/:id/restore": restore },
  control: {
    hidden: (database, spell) => ({
      ...extensionsWire(database),
      restarts: database.restarts,
      restoredFrom: databases.spell(spell, database.restoredFrom),
    }),
    seedDefaults: { name: "seeded", storageGb: 20 },
    seed: {
      body: v.object({ ...managed.seedFields, ...history, beforeRecovery: v.optional(v.boolean()) }),
      apply(database, input, tenant) {
        managed.seedInstance(database, input);
        if (input.beforeRecovery) {
          Object.assign(database, { pitrEnabled: undefined, pitrCapable: undefined, windowStart: undefined });
        }
        startArchiving(tenant, database);
        setHistory(database, input);
      },
    },
    patch: {
      body: v.object({
        ...plainPatch.entries,
        ...policySchema.entries,
        ...history,
        storageGb: v.optional(databaseSize),
      }),
      apply(database, input, tenant) {
        setPolicy(tenant, database, mergedPolicy(database, input, database.storageGb));
        managed.patchInstance(database, v.parse(plainPatch, input));
        setHistory(database, input);
      },
    },
  },
});
