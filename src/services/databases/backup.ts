import {
  allTimeouts,
  computed,
  entity,
  identifier,
  notEmpty,
  nullableNonZero,
  nullableString,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
} from "../../engine";
import { whileBusy } from "../managed/shared";
import { childOf } from "./children";
import { reportRetired } from "./retired";
import { databasePath, MYSQL, POSTGRES, type Software } from "./software";

const replace = "the platform cannot edit a backup, and a new one would hold today's data";

const onlyFull = {
  summary: "Every backup is a full one",
  detail: 'The platform takes no other type than "full". Remove type, which replaces nothing.',
  at: "type",
} as const;

function backupOf(software: Software) {
  const declaration = childOf(software, "backup", "backups");
  const attributes = {
    id: identifier("ID of the backup."),
    instance_id: parentId(`${software.prefix}_instance`, "Instance to back up.", "a backup belongs to its instance"),
    name: required(string, "Name of the backup.", { replace, check: notEmpty }),
    type: optionalComputed(nullableString, "Kind of backup, which is always `full`.", {
      replace,
      replaceIf: (planned, prior) => planned !== (prior ?? "full"),
      check: (type) =>
        type === "base" ? 'Only the platform makes backups of the type "base". Remove type.' : undefined,
    }),
    status: computed(nullableString, "Status, such as `completed`."),
    size_bytes: computed(nullableNonZero, "Size in bytes."),
    started_at: computed(nullableString, "Time when the backup started."),
    completed_at: computed(nullableString, "Time when the backup finished."),
  };
  return entity({
    ...declaration,
    noun: `${software.title} backup`,
    doc: `A one-time full backup of a ${software.title} instance. It can also be imported by its ID alone.`,
    notes:
      "A backup can only be restored while its instance exists, so deleting the instance in effect loses its backups. The platform locks a backup against change for 35 days.",
    path: "/databases/{instance_id}/backups",
    list: { key: "backups", use: "search" },
    updateMethod: "PATCH",
    tags: strictTags,
    timeouts: allTimeouts("2h"),
    statuses: { ready: ["completed", "available"], failed: ["error", "failed"] },
    retries: [whileBusy<typeof attributes>("POST", ({ instance_id }) => databasePath(instance_id))],
    protection: "data",
    loses: "the data as it was when the backup was taken",
    attributes,
    judge: ({ id, shown }) =>
      shown.type === "base" && {
        otherType: `${id} is a base backup, which the platform keeps for point-in-time recovery. Terraform cannot manage it.`,
      },
    plan(planning) {
      const { type } = planning.config;
      if (typeof type === "string" && type !== "full") reportRetired(onlyFull, planning);
    },
  });
}

export const postgresBackup = backupOf(POSTGRES);
export const mysqlBackup = backupOf(MYSQL);
