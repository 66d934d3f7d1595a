// What PostgreSQL and MySQL instances have in common.

import {
  checkId,
  computed,
  idType,
  isKnown,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  type PartialPlanning,
  required,
  string,
  versionType,
  wholeNumber,
} from "../../engine";
import {
  allocatedBytes,
  backupAttributes,
  fixedFlavor,
  managedAdvice,
  managedAttributes,
  planGrowth,
  softwareVersion,
} from "../managed/shared";
import { reportRetired } from "./retired";
import { ALL_SOFTWARE, type Software } from "./software";
import { offeredVersions } from "./versions";

export const databaseAttributes = (software: Software, sampleVersion: string) => ({
  ...managedAttributes,
  version: required(versionType, `${software.title} version, such as \`${sampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
    references: offeredVersions(software),
  }),
  flavor_id: required(string, "Size of the server, such as `db.gp1.small`. It cannot be changed.", fixedFlavor),
  storage_gb: required(number, "Storage in GB. It can grow while the database runs, but cannot shrink.", {
    check: wholeNumber(1, 10_000),
  }),
  size_bytes: allocatedBytes("storage_gb"),
  ...backupAttributes,
  parameter_group_id: optional(
    idType,
    "ID of a parameter group. The platform never applies parameter groups, so setting a new value is an error.",
    {
      check: (id) => (id === "" ? undefined : checkId(id)),
    },
  ),
  ha_status: computed(
    nullableString,
    "State of the standby server: `disabled`, `provisioning`, `healthy`, `degraded`, `failing_over` or `no_standby`.",
  ),
  admin_username: computed(nullableString, "User name of the administrator."),
  tenant_id: computed(nullable(idType), "ID of the tenant that owns the instance."),
  public_ip: computed(nullableString, "Public IP address, if the instance has one."),
});

type Attributes = ReturnType<typeof databaseAttributes>;

export const databaseDeclaration = ({ type, title }: Software) =>
  ({
    noun: `${title} instance`,
    version: 2,
    path: "/databases",
    software: type,
    siblings: Object.fromEntries(ALL_SOFTWARE.map((other) => [other.type, `${other.prefix}_instance`])),
    operations: "nameTheObject",
    loses: "all its data and its backups",
    retries: [
      { method: "POST", status: 409, message: /a backup is in progress|all replicas must be running to resize/ },
    ],
    upgrade: (stored: Record<string, unknown>) => ({ ...stored, flavor_id: stored.flavor_id ?? stored.flavor }),
  }) as const;

export const databaseAdvice = {
  restore_from_instance_in_progress:
    "A copy is being restored from it. Wait until that copy is running, then try again.",
  ...managedAdvice,
};

const noParameterGroups = {
  summary: "Parameter groups have no effect",
  detail: "The platform stores parameter_group_id and never applies the group. Remove parameter_group_id.",
  at: "parameter_group_id",
} as const;

export function planDatabase(planning: PartialPlanning<Attributes>): void {
  planGrowth("A database", "storage_gb", planning);
  const { parameter_group_id: id } = planning.planned;
  if (isKnown(id) && id) reportRetired(noParameterGroups, planning);
}
