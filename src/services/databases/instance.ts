// What PostgreSQL and MySQL instances have in common.
import {
  checkId,
  computed,
  type Draft,
  idType,
  isKnown,
  notEmpty,
  nullable,
  nullableString,
  number,
  optional,
  required,
  string,
  wholeNumber,
} from "../../engine";
import {
  fixedFlavor,
  growingStorage,
  managedAdvice,
  managedAttributes,
  softwareVersion,
} from "../../engine/managed-attributes";
import { backupAttributes, planBackups } from "../../engine/managed-backups";
import { warnOfSmallGrowth } from "../../engine/managed-sizes";
import type { Report } from "../../framework";
import { reportRetired } from "./retired";
import { ALL_SOFTWARE, type Software } from "./software";
import { verifyVersion } from "./versions";

export const databaseAttributes = (software: Software, sampleVersion: string) => ({
  ...managedAttributes,
  version: required(string, `${software.title} version, such as \`${sampleVersion}\`.`, {
    ...softwareVersion,
    check: notEmpty,
    verify: verifyVersion(software),
  }),
  flavor_id: required(string, "Flavor, such as `db.gp1.small`. It cannot be changed.", fixedFlavor),
  storage_gb: required(number, "Storage in GB. It grows while the database runs, and cannot shrink.", {
    ...growingStorage,
    check: wholeNumber(1, 10_000),
  }),
  ...backupAttributes,
  parameter_group_id: optional(idType, "Parameter group. The platform never applies one, so no new value is taken.", {
    check: (id) => (id === "" ? undefined : checkId(id)),
  }),
  ha_status: computed(
    nullableString,
    "State of its standby: `disabled`, `provisioning`, `healthy`, `degraded`, `failing_over` or `no_standby`.",
  ),
  admin_username: computed(nullableString, "Name of the administrator.", { stable: true }),
  tenant_id: computed(nullable(idType), "Tenant that owns it.", { stable: true }),
  public_ip: computed(nullableString, "Public address, if it has been given one."),
});

type Attributes = ReturnType<typeof databaseAttributes>;

export const databaseDeclaration = ({ type, title }: Software) =>
  ({
    noun: `${title} instance`,
    version: 2,
    collection: "/databases",
    software: type,
    siblings: Object.fromEntries(ALL_SOFTWARE.map((other) => [other.type, `${other.prefix}_instance`])),
    route: { idInOperation: true },
    loses: "all its data and its backups",
    retryable: [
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

type Planning = Pick<Draft<Attributes>, "prior" | "planned"> & {
  changed(name: "parameter_group_id"): boolean;
};

const hasParameterGroup = ({ parameter_group_id: id }: Planning["planned"]) => isKnown(id) && Boolean(id);

export function planDatabase(draft: Planning & { replacedBy(): readonly string[] }, report: Report<Attributes>): void {
  warnOfSmallGrowth("storage_gb", draft, report);
  planBackups(draft, report);
  if (hasParameterGroup(draft.planned))
    reportRetired(noParameterGroups, { prior: draft.prior, changed: draft.changed("parameter_group_id") }, report);
}

export const refuseParameterGroup = ({ planned, changed }: Planning) =>
  hasParameterGroup(planned) && changed("parameter_group_id") ? noParameterGroups : undefined;
