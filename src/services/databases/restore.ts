// Making a PostgreSQL instance as a copy of another.

import * as v from "valibot";
import type { Api } from "../../api/api";
import { ApiError, factsOf } from "../../api/api-error";
import { path } from "../../api/endpoint";
import { flag, numberOrZero, type Tags, textOrNull } from "../../api/shapes";
import {
  type Config,
  type Created,
  type Creation,
  type Input,
  isAsSent,
  isKnown,
  type KnownSoFar,
  needsDeleted,
  type Planning,
  partialBody,
  type Report,
  UNKNOWN,
} from "../../engine";
import { BACKUP_POLICY, leastGrowth, sendResize, sendSettings } from "../managed/shared";
import { type Postgres, postgresAttributes } from "./postgres-attributes";
import { databasePath, POSTGRES } from "./software";

const MOST_NAME_BYTES = 63;

/** The settings that a copy inherits, and that are put right once it runs. */
export const INHERITED = [...BACKUP_POLICY, "pitr_enabled"] as const;

export function validateRestore({ restore_from, require_tls }: Config<Postgres>, { error }: Report<Postgres>) {
  if (restore_from === null || restore_from === UNKNOWN) return;
  const selectors = [restore_from.point_in_time, restore_from.backup_id];
  if (isKnown(selectors) && selectors.filter((one) => one !== null).length !== 1)
    error("Invalid restore_from", "Set exactly one of point_in_time and backup_id.", "restore_from");
  if (typeof require_tls === "boolean")
    error("A restore cannot set require_tls", "A copy gets the platform's default. Remove require_tls.", "require_tls");
}

export function refuseDoomedSource({ config: { restore_from: from }, action, provider, refuse }: Planning<Postgres>) {
  if (action() !== "replace" || from === null || from === UNKNOWN) return;
  for (const id of [from.source_instance_id, from.backup_id]) {
    if (typeof id !== "string" || !needsDeleted(id, "copy of a PostgreSQL instance", provider)) continue;
    refuse({
      summary: "The platform would refuse restore_from",
      detail: `This plan deletes ${id}.`,
      at: "restore_from",
    });
  }
}

const Source = v.object({
  type: textOrNull,
  typeVersion: textOrNull,
  engine: textOrNull,
  engineVersion: textOrNull,
  flavorId: textOrNull,
  vpcId: textOrNull,
  subnetId: textOrNull,
  haEnabled: flag,
  storageGb: numberOrZero,
  sizeBytes: numberOrZero,
  earliestRestorableTime: textOrNull,
  latestRestorableTime: textOrNull,
});

type Wanted = KnownSoFar<Postgres> | Input<Postgres>;

async function problemWithBackup(sourceId: string, id: string, api: Api): Promise<string | undefined> {
  const backup = await api.find(databasePath(sourceId) + path`/backups/${id}`, v.object({ type: textOrNull }));
  if (!backup) return `The source has no backup ${id}.`;
  return backup.type === "base"
    ? `${id} is a base backup, which cannot be restored. Set point_in_time instead.`
    : undefined;
}

function problemWithTime(time: string, source: v.InferOutput<typeof Source>): string | undefined {
  const { earliestRestorableTime: earliest, latestRestorableTime: latest } = source;
  if (!earliest) return "The source has no point in time to go back to. Restore a backup instead.";
  if (Date.parse(time) < Date.parse(earliest)) return `point_in_time must be ${earliest} or later.`;
  // The window's end moves on, so only a time that has not come yet is surely past it.
  const end = Math.max(Date.now(), Date.parse(latest ?? earliest));
  return Date.parse(time) > end
    ? `point_in_time is in the future. Choose a time from ${earliest} to ${latest ?? "now"}.`
    : undefined;
}

/** A copy starts with the source's storage, and is then resized. */
function problemWithSize(size: number, { storageGb, sizeBytes }: v.InferOutput<typeof Source>): string | undefined {
  if (size < storageGb) return `storage_gb must be at least the source's, ${storageGb}.`;
  const least = leastGrowth(sizeBytes);
  if (size === storageGb || size >= least) return undefined;
  return `storage_gb must be the source's, ${storageGb}, or at least ${least}: the copy starts with ${sizeBytes} bytes.`;
}

async function problemsWith(wanted: Wanted, api: Api): Promise<string[]> {
  const { restore_from: from, name, storage_gb, ha_enabled } = wanted;
  if (!from || !isKnown(from.source_instance_id)) return [];
  const id = from.source_instance_id;
  const source = await api.find(databasePath(id), Source);
  if (!source) return [`There is no instance ${id} to restore from.`];
  const type = source.type ?? source.engine;
  if (type !== POSTGRES.type) return [`The source ${id} runs ${type ?? "something else"}, not PostgreSQL.`];

  const inherited = {
    version: source.typeVersion ?? source.engineVersion,
    flavor_id: source.flavorId,
    vpc_id: source.vpcId,
    subnet_id: source.subnetId,
  };
  const problems: (string | false | undefined)[] = (["version", "flavor_id", "vpc_id", "subnet_id"] as const).map(
    (attribute) => {
      const value = wanted[attribute];
      const differs = value !== undefined && !isAsSent(postgresAttributes[attribute], inherited[attribute], value);
      return differs && `${attribute} must be the source's, ${JSON.stringify(inherited[attribute])}.`;
    },
  );
  const { point_in_time: time, backup_id: backup } = from;
  problems.push(
    typeof ha_enabled === "boolean" &&
      ha_enabled !== source.haEnabled &&
      `ha_enabled must be the source's, ${source.haEnabled}.`,
    storage_gb !== undefined && problemWithSize(storage_gb, source),
    Buffer.byteLength(name ?? "") > MOST_NAME_BYTES && `name must have at most ${MOST_NAME_BYTES} bytes.`,
    typeof time === "string" && problemWithTime(time, source),
    typeof backup === "string" && (await problemWithBackup(id, backup, api)),
  );
  return problems.filter((problem) => typeof problem === "string");
}

export async function verifyRestore(wanted: Wanted, api: Api) {
  const problems = (await problemsWith(wanted, api)).join("\n");
  return { restore_from: problems && `${problems}\n\nFor a new, empty instance, remove restore_from.` };
}

export async function restoreRequest(input: Input<Postgres>, api: Api, tags: Tags | undefined): Promise<Creation> {
  const from = input.restore_from;
  if (!from) return {};
  const problems = await problemsWith(input, api);
  if (problems.length > 0) throw new ApiError(problems.join("\n"), { field: "restore_from" });
  return {
    path: `${databasePath(from.source_instance_id)}/restore`,
    body: {
      targetName: input.name,
      backupId: from.backup_id ?? undefined,
      pitrTimestamp: from.point_in_time ?? undefined,
      tags,
    },
    isFinal: ({ facts }) => facts.status === 503 && facts.shape === "flat",
    once: true,
    neverTaint: true,
  };
}

/** Gives the copy the size and the settings that the configuration asks for. */
export async function finishRestore<X>(created: Created<Postgres, X>): Promise<void> {
  const { input } = created;
  let copy = await created.awaitReady();
  const differing = () => INHERITED.filter((name) => input[name] !== null && input[name] !== copy.shown[name]);
  let failedResize: unknown;
  if ((copy.shown.storage_gb ?? 0) < input.storage_gb) {
    const backupSchedule = differing().includes("backup_schedule") ? input.backup_schedule : undefined;
    const body = { storageGb: input.storage_gb, backupSchedule };
    await sendResize(created, body, ({ shown }) => shown.storage_gb === input.storage_gb).catch((error: unknown) => {
      if (factsOf(error).timedOut || created.signal.aborted) throw error;
      // Backups must not stay off because the size was refused.
      failedResize = error;
    });
    copy = await created.get();
  }
  if (differing().length > 0) await sendSettings(created, partialBody(postgresAttributes, input, differing()));
  if (failedResize) throw failedResize;
}
