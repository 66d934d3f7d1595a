import type { Spell } from "../../platform/ids";
import type { Stored } from "../../platform/record";
import type { Tenant } from "../../platform/tenant";
import { omitEmpty, shownStatus, shownTags } from "../../platform/wire";
import { dnsDomain, type Port, type SecurityGroup, type Subnet } from "../network/shared";
import { settings } from "./settings";

export interface Managed extends Stored {
  type: string;
  version: string;
  flavorId: string;
  subnet: Subnet;
  port: Port;
  group?: SecurityGroup;
  /** The first part of its host name. A rename does not change it. */
  label: string;
  tlsEnabled: boolean;
  requireTls: boolean;
  /** Shown in place of the port's address, as after a failover. */
  privateIp?: string;
  storageGb?: number;
  sizeBytes?: number;
}

export const labelOf = (name: string) =>
  name
    .replace(/[^A-Za-z\d]+/g, "-")
    .replace(/^-|-$/g, "")
    .toLowerCase()
    .slice(0, 63);

export const hostname = (tenant: Tenant, { label, subnet }: Pick<Managed, "label" | "subnet">, service: string) =>
  `${label}.${service}.${dnsDomain(tenant, subnet.vpc).slice(0, -1)}`;

/** A broken object goes on saying so while it is deleted. */
export const statusOf = (record: Stored) =>
  ["error", "failed"].includes(record.status) ? record.status : shownStatus(record);

export const speaksOldNames = (tenant: Tenant) => settings.of(tenant).managedWireNames !== "new";

/** Gives fields whose names start with "type" under the names that the settings ask for. */
export function typeNames(tenant: Tenant, fields: Record<string, unknown>): Record<string, unknown> {
  const { managedWireNames: names } = settings.of(tenant);
  const old = Object.entries(fields).map(([name, value]) => [name.replace(/^type/, "engine"), value]);
  return { ...(names !== "old" && fields), ...(names !== "new" && Object.fromEntries(old)) };
}

/** `service` is the second part of the host name. */
export function instanceWire(instance: Managed, spell: Spell, tenant: Tenant, service: string, own: object) {
  const isUp = instance.status !== "creating";
  return {
    ...omitEmpty({
      name: instance.name,
      tenantId: spell("ten", tenant.id),
      ...typeNames(tenant, { type: instance.type, typeVersion: instance.version }),
      flavorId: instance.flavorId,
      vpcId: spell("vpc", instance.subnet.vpc.id),
      subnetId: spell("sub", instance.subnet.id),
      securityGroupId: spell("sg", instance.group?.id),
      status: statusOf(instance),
      privateIp: isUp ? (instance.privateIp ?? instance.port.address) : undefined,
      hostname: isUp && instance.tlsEnabled ? hostname(tenant, instance, service) : undefined,
      tlsEnabled: instance.tlsEnabled,
      requireTls: instance.requireTls,
      storageGb: instance.storageGb,
      sizeBytes: instance.sizeBytes,
      createdAt: instance.createdAt,
      updatedAt: instance.updatedAt,
      ...own,
    }),
    tags: shownTags(instance),
  };
}
