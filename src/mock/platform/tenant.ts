import { addressPool, knownCidr } from "./addresses";
import { type Image, image, PUBLIC_IMAGES } from "./catalog";
import { type Prefix, toUuid } from "./ids";
import { newUuid } from "./random";
import type * as records from "./records";
import { late, Refusal } from "./refusal";
import type { Settings } from "./settings";
import type { TagRules, Tags } from "./tags";

export class Collection<T extends { id: string; gone?: boolean }> extends Map<string, T> {
  constructor(
    readonly noun: string,
    /** Without one, the key is a name. */
    readonly prefix?: Prefix,
    readonly missingCode = "not_found",
  ) {
    super();
  }

  find(id: string): T | undefined {
    return this.get(this.prefix ? toUuid(this.prefix, id) : id);
  }

  missing(id: string, options?: { late: boolean }): Refusal {
    return new Refusal(404, this.missingCode, `${this.noun} ${id} not found`, options);
  }

  require(id: string, options?: { late: boolean }): T {
    const found = this.find(id);
    if (!found) throw this.missing(id, options);
    return found;
  }

  /** Marks the record, for the operations that still hold it. */
  discard(record: T): void {
    record.gone = true;
    this.delete(record.id);
  }
}

export const ACCOUNTS = [
  { name: "home", serial: 1, apiKey: "fmk_mock_not_a_real_key" },
  { name: "other", serial: 2, apiKey: "fmk_mock_not_a_real_key_other" },
] as const;

/** `settings` is shared by all tenants, and changed in place. */
export function emptyTenant({ name, serial, apiKey }: (typeof ACCOUNTS)[number], settings: Settings) {
  const images = new Collection<Image>("image", "img", "NOT_FOUND");
  for (const each of [...PUBLIC_IMAGES, image(100 + serial, `${name}-private`)]) images.set(each.id, each);
  return {
    id: `22222222-0000-4000-8000-00000000000${serial}`,
    userId: `33333333-0000-4000-8000-00000000000${serial}`,
    name,
    apiKey,
    settings,
    images,
    instances: new Collection<records.Instance>("instance", "ins", "NOT_FOUND"),
    ports: new Collection<records.Port>("port", "nic"),
    sshKeys: new Collection<records.SshKey>("SSH key"),
    vpcs: new Collection<records.Vpc>("VPC", "vpc"),
    subnets: new Collection<records.Subnet>("subnet", "sub"),
    gateways: new Collection<records.Gateway>("gateway", "vpc"),
    securityGroups: new Collection<records.SecurityGroup>("security group", "sg"),
    securityGroupRules: new Collection<records.Rule>("security group rule", "sgr"),
    publicIps: new Collection<records.PublicIp>("public IP", "pip"),
    volumes: new Collection<records.Volume>("volume", "vol"),
    snapshots: new Collection<records.Snapshot>("snapshot", "vsn"),
    defaultGroupId: newUuid(settings),
    hostnames: new Map<string, number>(),
    dnsLabels: new Set<string>(),
    usedVcpus: 0,
    created: 0,
    /** For instances outside any subnet. */
    sharedNetwork: addressPool(knownCidr("172.16.0.0/12")),
    // 198.18.0.0/15 is set aside for tests, and routed nowhere.
    publicAddresses: addressPool(knownCidr(`198.18.${(serial - 1) * 128}.0/17`)),
    gatewayAddresses: addressPool(knownCidr(`198.19.${(serial - 1) * 128}.0/17`)),
  };
}

export type Tenant = ReturnType<typeof emptyTenant>;

/** RFC 3339 in whole seconds, on the platform's clock. */
export function timestamp({ clockSkew }: Settings, time = Date.now()): string {
  return new Date(time + clockSkew).toISOString().replace(/\.\d+Z$/, "Z");
}

export function newRecord(
  tenant: Tenant,
  status: string,
  fields: { name?: string; description?: string; tags?: Tags } = {},
): records.Stored {
  return {
    id: newUuid(tenant.settings),
    position: ++tenant.created,
    name: fields.name ?? "",
    description: fields.description,
    status,
    tags: fields.tags ?? {},
    stampedTags: {},
    createdAt: timestamp(tenant.settings),
  };
}

export function initialTags(tenant: Tenant, rules: TagRules, sent: Tags | null | undefined): Tags {
  return rules({ ...tenant.settings.tenantDefaultTags, ...sent });
}

/** Absent and null fields are untouched, and a tag map replaces the customer's whole set. */
export function amend(
  tenant: Tenant,
  record: records.Stored,
  rules: TagRules,
  fields: { name?: string | null; description?: string | null; tags?: Tags | null },
): void {
  if (fields.tags) record.tags = rules(fields.tags);
  record.name = fields.name ?? record.name;
  record.description = fields.description ?? record.description;
  record.updatedAt = timestamp(tenant.settings);
}

export function checkQuota(tenant: Tenant, quota: keyof Settings["quota"], wanted: number): void {
  const limit = tenant.settings.quota[quota] ?? Infinity;
  if (wanted > limit) throw late(403, "QuotaExceeded", `quota exceeded for ${quota}: the limit is ${limit}`);
}
