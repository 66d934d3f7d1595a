import {
  allTimeouts,
  computed,
  entity,
  identifier,
  notEmpty,
  nullable,
  nullableString,
  number,
  optionalComputed,
  parentId,
  required,
  strictTags,
  string,
} from "../../engine";
import { whileBusy } from "../../engine/managed-service";
import { childOf } from "./children";
import { reportRetired } from "./retired";
import { databasePath, MYSQL, POSTGRES, type Software } from "./software";

const replace = "the platform cannot edit a backup, and a new one has today's data";

const onlyFull = {
  summary: "Every backup is a full one",
  detail: 'The platform takes no other type than "full". Remove type, which replaces nothing.',
  at: "type",
} as const;

function backupOf(software: Software) {
  const { declaration, verifyParent } = childOf(software, "backup", "backups");
  const attributes = {
    id: identifier("ID of the backup."),
    instance_id: parentId("Instance to back up.", "a backup belongs to its instance", { verify: verifyParent }),
    name: required(string, "Name of the backup.", { replace, check: notEmpty }),
    type: optionalComputed(nullableString, "Kind of backup, which is always `full`.", {
      replace,
      replaceIf: (planned, prior) => planned !== (prior ?? "full"),
      check: (type) =>
        type === "base" ? 'Only the platform makes backups of the type "base". Remove type.' : undefined,
    }),
    status: computed(nullableString, "Status, such as `completed`."),
    size_bytes: computed(nullable(number), "Size in bytes.", { stable: true, zeroIsAbsent: true }),
    started_at: computed(nullableString, "When it began.", { stable: true }),
    completed_at: computed(nullableString, "When it ended.", { stable: true }),
  };
  return entity({
    ...declaration,
    noun: `${software.title} backup`,
    doc: `A full dump of a ${software.title} instance, taken once. It can also be imported by its bare ID.`,
    notes:
      "A restore needs the instance that the backup was taken of, so treat deleting the instance as losing its backups. The platform locks a backup against change for 35 days.",
    route: {
      path: "/databases/{instance_id}/backups",
      list: { key: "backups", partial: true },
      update: "PATCH",
      createdField: "startedAt",
    },
    tags: strictTags,
    timeouts: allTimeouts("2h"),
    statuses: { ready: ["completed", "available"], failed: ["error", "failed"] },
    retryable: [whileBusy<typeof attributes>("POST", ({ instance_id }) => databasePath(instance_id))],
    loses: "the data as it was when the backup was taken",
    attributes,
    otherType: ({ id, shown }) =>
      shown.type === "base"
        ? `${id} is a base backup, which the platform keeps for point-in-time recovery. Terraform cannot manage it.`
        : undefined,
    plan({ prior, config: { type }, changed }, report) {
      if (typeof type === "string" && type !== "full")
        reportRetired(onlyFull, { prior, changed: changed("type") }, report);
    },
  });
}

export const postgresBackup = backupOf(POSTGRES);
export const mysqlBackup = backupOf(MYSQL);
