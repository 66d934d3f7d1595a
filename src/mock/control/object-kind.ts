import * as v from "valibot";
import type { Wire } from "../http/call";
import type { Spell } from "../platform/ids";
import type { Stored } from "../platform/records";
import { parse, requiredText, wholeNumber } from "../platform/refusal";
import { tagMap } from "../platform/tags";
import type { Collection, Tenant } from "../platform/tenant";

/** One kind of object, as seen and changed from outside the API. */
export interface ObjectKind {
  list(tenant: Tenant, spell: Spell): object[];
  get(tenant: Tenant, spell: Spell, id: string): object;
  seed(tenant: Tenant, spell: Spell, body: Record<string, unknown>): object;
  patch(tenant: Tenant, spell: Spell, id: string, body: unknown): object;
  remove(tenant: Tenant, id: string): void;
}

const createdAt = v.optional(v.string());
const seedOptions = v.looseObject({ count: v.optional(wholeNumber(1, 100_000)), createdAt });

const SHARED_FIELDS = {
  name: v.optional(requiredText),
  description: v.optional(v.string()),
  status: v.optional(requiredText),
  tags: v.optional(tagMap),
  addTags: v.optional(tagMap),
  stampedTags: v.optional(tagMap),
  createdAt,
};
const sharedSchema = v.object(SHARED_FIELDS);

type Fields<Entries extends v.ObjectEntries> = v.InferOutput<v.StrictObjectSchema<Entries, undefined>>;

interface Definition<T extends Stored, Seed extends v.ObjectEntries, Patch extends v.ObjectEntries> {
  collection(tenant: Tenant): Collection<T>;
  wire: Wire<T>;
  /** What the API never returns. */
  hidden?: Wire<T>;
  seedFields: Seed;
  seedDefaults?: Record<string, unknown>;
  create(tenant: Tenant, input: Fields<Seed>): T;
  /** Those that this kind has; a patch of another is refused. */
  sharedFields: readonly (keyof typeof SHARED_FIELDS)[];
  patchFields?: Patch;
  /** Refuses before it changes anything. */
  patch?(tenant: Tenant, record: T, input: Fields<Patch>): void;
  remove(tenant: Tenant, record: T): void;
}

export function objectKind<T extends Stored, Seed extends v.ObjectEntries, Patch extends v.ObjectEntries>(
  kind: Definition<T, Seed, Patch>,
): ObjectKind {
  const seedSchema = v.strictObject(kind.seedFields);
  const ownSchema = kind.patchFields && v.object(kind.patchFields);
  const allowed = [...kind.sharedFields, ...Object.keys(kind.patchFields ?? {})];
  const allowedSchema = v.strictObject(v.entriesFromList(allowed, v.optional(v.unknown())));

  const view = (tenant: Tenant, spell: Spell, record: T) => ({
    ...kind.wire(record, spell, tenant),
    ...kind.hidden?.(record, spell, tenant),
    platformMade: record.platformMade || undefined,
  });

  return {
    list: (tenant, spell) => [...kind.collection(tenant).values()].map((record) => view(tenant, spell, record)),
    get: (tenant, spell, id) => view(tenant, spell, kind.collection(tenant).require(id)),
    remove: (tenant, id) => kind.remove(tenant, kind.collection(tenant).require(id)),

    seed(tenant, spell, body) {
      const { count, createdAt, ...given } = parse(seedOptions, body);
      const fields = { ...kind.seedDefaults, ...given };
      const made: T[] = [];
      const newerThan = tenant.created;
      try {
        for (let index = 0; index < (count ?? 1); index++) {
          const numbered = count && typeof fields.name === "string" ? { name: `${fields.name}-${index}` } : {};
          made.push(kind.create(tenant, parse(seedSchema, { ...fields, ...numbered })));
        }
      } catch (error) {
        for (const record of made) if (record.position > newerThan) kind.remove(tenant, record);
        throw error;
      }
      for (const record of made) record.createdAt = createdAt ?? record.createdAt;
      const views = made.map((record) => view(tenant, spell, record));
      return count ? views : (views[0] ?? {});
    },

    patch(tenant, spell, id, body) {
      const record = kind.collection(tenant).require(id);
      parse(allowedSchema, body);
      const { addTags, ...shared } = parse(sharedSchema, body);
      if (ownSchema) kind.patch?.(tenant, record, parse(ownSchema, body));
      Object.assign(record, shared);
      record.tags = { ...record.tags, ...addTags };
      return view(tenant, spell, record);
    },
  };
}

export const TAG_FIELDS = ["tags", "addTags", "stampedTags"] as const;
export const ALL_SHARED_FIELDS = ["name", "description", "status", "createdAt", ...TAG_FIELDS] as const;
