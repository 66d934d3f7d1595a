import { newUuid } from "./random";
import type { TagRules, Tags } from "./tags";
import { perTenant, type Tenant, timestamp } from "./tenant";

/** What every stored object has. */
export interface Stored {
  /** Always the UUID. */
  id: string;
  /** Creation order, which page markers refer to. */
  position: number;
  /** The object under whose path it lives. A child's interface narrows this. */
  parent?: Stored;
  name: string;
  description?: string;
  status: string;
  /** Shown in place of `status` while an operation runs. */
  busy?: string;
  tags: Tags;
  /** Keys that the platform owns, returned with the customer's. */
  stampedTags: Tags;
  createdAt: string;
  updatedAt?: string;
  /** Set by a soft delete. */
  deletedAt?: string;
  /** No customer asked for it, so tests do not count it as left behind. */
  platformMade?: boolean;
  /** Deleted, though an operation or a soft delete may still hold the record. */
  gone?: boolean;
}

export function newRecord(
  tenant: Tenant,
  status: string,
  fields: { name?: string; description?: string; tags?: Tags } = {},
): Omit<Stored, "parent"> {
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

/** The default tags that new objects get, once the tenant has written a set of its own. */
export const ownDefaultTags = perTenant((): { tags?: Tags } => ({}));
export const defaultTagsOf = (tenant: Tenant): Tags => ownDefaultTags(tenant).tags ?? tenant.settings.tenantDefaultTags;

/** The tenant's default tags, overlaid by those that a create sent. */
export function initialTags(tenant: Tenant, rules: TagRules, sent: Tags | null | undefined): Tags {
  return rules({ ...defaultTagsOf(tenant), ...sent });
}

/** Those of `defaults` that an update leaves out, and so goes back to. None, if the platform keeps such values. */
export function absentAs<Input extends object>(tenant: Tenant, input: Input, defaults: Partial<Input>): Partial<Input> {
  const resets: Partial<Input> = {};
  if (tenant.settings.absentKeys === "keep") return resets;
  for (const key in defaults) if ((input[key] ?? null) === null) resets[key] = defaults[key];
  return resets;
}

/** Sets the fields that a request gave. */
export function assignGiven<T extends object>(record: T, input: Partial<T>): void {
  Object.assign(record, Object.fromEntries(Object.entries(input).filter(([, value]) => value !== undefined)));
}
